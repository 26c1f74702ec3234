package dev.edgewise.loadtests.gangs;

import dev.edgewise.loadtests.trace.Earliest;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.NamedColumns;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.input.Row;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;

/** Reads the flat CSV extract of Philly's job log, whose rows are not in time order. */
public final class PhillyReader {
  private static final List<String> COLUMNS =
      List.of("timestamp", "duration", "num_gpus", "cluster");
  private static final int MAX_DEVICES = 1_000_000;
  private static final BigDecimal MAX_SECONDS = BigDecimal.valueOf(1_000_000_000);
  private static final DateTimeFormatter YEAR_FIRST =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern("uuuu[-][/][.]M[-][/][.]d['T'][ ]H:mm[:ss]")
          .optionalStart()
          .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
          .optionalEnd()
          .appendPattern("[ ][XXX][XX]['UTC']")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT)
          .withZone(ZoneOffset.UTC);

  private PhillyReader() {}

  /**
   * Reads the files as one trace and keeps its first {@code limit} usable jobs. One that needs more
   * than {@code devices} is not usable.
   *
   * @throws BadInputException if a file is damaged or in another format, or no job is usable
   */
  public static PhillyTrace read(List<Path> files, int limit, int devices, Progress progress) {
    Earliest<PhillyJob> jobs = new Earliest<>(limit, progress);
    for (Path file : files) {
      NamedColumns.read(
          file, COLUMNS, row -> readJob(row, devices, jobs), () -> jobs.skip("a row of totals"));
    }
    List<PhillyJob> kept = jobs.usable(files.get(0));
    long first = kept.get(0).submitSeconds();
    return new PhillyTrace(kept.stream().map(job -> job.earlierBy(first)).toList(), jobs.skipped());
  }

  private static void readJob(Row row, int clusterDevices, Earliest<PhillyJob> jobs) {
    String id = Long.toString(jobs.countRow());
    if (row.fields().contains("")) {
      jobs.skip(COLUMNS.get(row.fields().indexOf("")) + " is empty");
      return;
    }
    long submitted = epochSeconds(row);
    BigDecimal duration = row.number(1, "duration");
    long devices = row.wholeNumber(2, "num_gpus");
    if (duration.compareTo(MAX_SECONDS) > 0 || devices > MAX_DEVICES) {
      throw row.error(
          "a job may take at most %s seconds and %d GPUs".formatted(MAX_SECONDS, MAX_DEVICES));
    }
    if (duration.signum() <= 0) {
      jobs.skip("run time is zero or negative");
    } else if (devices < 1) {
      jobs.skip("uses no GPU");
    } else if (devices > clusterDevices) {
      jobs.skip("wider than the cluster");
    } else {
      long seconds = duration.setScale(0, RoundingMode.CEILING).longValue();
      jobs.offer(
          new PhillyJob(id, row.fields().get(3), submitted, (int) devices, seconds),
          (double) submitted);
    }
  }

  private static long epochSeconds(Row row) {
    String text = row.fields().get(0);
    try {
      return YEAR_FIRST.parse(text, Instant::from).getEpochSecond();
    } catch (DateTimeParseException unreadable) {
      throw row.error(
          "timestamp %s is not a date and time with the year first; write it as 2017-10-09 07:01:55"
              .formatted(BadInputException.quote(text)));
    }
  }
}
