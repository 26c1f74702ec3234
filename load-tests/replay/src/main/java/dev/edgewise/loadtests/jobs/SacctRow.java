package dev.edgewise.loadtests.jobs;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.loadtests.jobs.SacctTable.Column;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Row;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One line of sacct's output, with Slurm's ways to write values. A value is empty if its column is
 * absent, or holds a word such as Unknown.
 */
record SacctRow(Row row, Map<Column, Integer> columns) {
  private static final Pattern NO_VALUE =
      Pattern.compile("(?i)unknown|none|invalid|unlimited|partition_limit");
  private static final Pattern DURATION =
      Pattern.compile("(?:(?:(\\d{1,6})-)?(\\d{1,6}):)?(\\d{1,2}):(\\d{2}(?:\\.\\d+)?)");
  private static final Pattern EPOCH_SECONDS = Pattern.compile("\\d{9,11}");

  /** Without --noconvert, sacct writes 2048 as 2K. */
  private static final Pattern KIBI = Pattern.compile("(\\d{1,9}(?:\\.\\d+)?)K");

  boolean has(Column column) {
    return columns.containsKey(column);
  }

  String text(Column column) {
    Integer index = columns.get(column);
    return index == null || row.isMissing(index) ? "" : row.fields().get(index);
  }

  boolean saysUnknown(Column column) {
    return has(column) && lacks(column);
  }

  OptionalDouble count(Column column) {
    Integer index = columns.get(column);
    if (index == null || lacks(column)) {
      return OptionalDouble.empty();
    }
    Matcher kibi = KIBI.matcher(text(column));
    double count =
        kibi.matches()
            ? 1024 * Double.parseDouble(kibi.group(1))
            : (double) row.wholeNumber(index, column.title());
    return count < 0 ? OptionalDouble.empty() : OptionalDouble.of(count);
  }

  /** In seconds. */
  OptionalDouble duration(Column column) {
    if (lacks(column)) {
      return OptionalDouble.empty();
    }
    Matcher parts = DURATION.matcher(text(column));
    if (!parts.matches()) {
      throw unreadable(column, "a duration such as 02:30:00 or 1-02:30:00");
    }
    double hours = 24 * part(parts, 1) + part(parts, 2);
    return OptionalDouble.of(60 * (60 * hours + part(parts, 3)) + part(parts, 4));
  }

  /** In seconds since 1970. sacct names no time zone, and only differences matter. */
  OptionalDouble moment(Column column) {
    if (lacks(column)) {
      return OptionalDouble.empty();
    }
    String text = text(column);
    if (EPOCH_SECONDS.matcher(text).matches()) {
      return OptionalDouble.of(Double.parseDouble(text));
    }
    try {
      TemporalAccessor time =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(
              text.replace(' ', 'T'), OffsetDateTime::from, LocalDateTime::from);
      OffsetDateTime zoned =
          time instanceof LocalDateTime local
              ? local.atOffset(ZoneOffset.UTC)
              : OffsetDateTime.from(time);
      return OptionalDouble.of((double) zoned.toEpochSecond());
    } catch (DateTimeParseException otherForm) {
      throw unreadable(
          column, "a time such as 2025-03-01T14:30:00; run sacct with SLURM_TIME_FORMAT=standard");
    }
  }

  private boolean lacks(Column column) {
    return text(column).isEmpty() || NO_VALUE.matcher(text(column)).matches();
  }

  private static double part(Matcher parts, int group) {
    return Double.parseDouble(requireNonNullElse(parts.group(group), "0"));
  }

  private BadInputException unreadable(Column column, String expected) {
    return row.error(
        "%s %s is not %s"
            .formatted(column.title(), BadInputException.quote(text(column)), expected));
  }
}
