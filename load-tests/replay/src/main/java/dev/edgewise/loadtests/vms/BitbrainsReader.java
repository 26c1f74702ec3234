package dev.edgewise.loadtests.vms;

import dev.edgewise.learning.consolidation.DemandModel;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.NamedColumns;
import dev.edgewise.tables.input.Row;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Reads one VM of the Bitbrains traces (GWA-T-12): the time and the CPU use in percent. */
final class BitbrainsReader {
  private static final List<String> COLUMNS = List.of("Timestamp [ms]", "CPU usage [%]");

  /** The header says milliseconds but the files hold seconds, which stay below this until 5138. */
  private static final long FIRST_IN_MILLIS = 100_000_000_000L;

  private record Reading(long second, double utilisation) {}

  private final List<Reading> readings = new ArrayList<>();
  private long skipped;

  private BitbrainsReader() {}

  static Readings read(Path file) {
    BitbrainsReader reader = new BitbrainsReader();
    NamedColumns.read(file, COLUMNS, reader::add, () -> reader.skipped++);
    if (reader.readings.isEmpty()) {
      throw new BadInputException(file + ": holds no samples");
    }
    reader.readings.sort(Comparator.comparingLong(Reading::second));
    return new Readings(
        String.valueOf(file.getFileName()),
        reader.readings.stream().mapToLong(Reading::second).toArray(),
        reader.readings.stream().mapToDouble(Reading::utilisation).toArray(),
        reader.skipped);
  }

  private void add(Row row) {
    if (row.isMissing(1)) {
      skipped++;
      return;
    }
    long time = row.wholeNumber(0, "the timestamp");
    double utilisation = row.number(1, "the CPU use").doubleValue() / 100;
    if (time < 0) {
      throw row.error("the timestamp " + time + " is negative");
    }
    if (!DemandModel.accepts(utilisation)) {
      throw row.error("the CPU use must be from 0 to 200, not " + row.fields().get(1));
    }
    if (readings.size() == VmTrace.MAX_CELLS) {
      throw row.error("a trace has at most " + VmTrace.MAX_CELLS + " samples");
    }
    readings.add(new Reading(time < FIRST_IN_MILLIS ? time : time / 1_000, utilisation));
  }
}
