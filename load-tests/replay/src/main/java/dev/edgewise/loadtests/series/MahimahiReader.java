package dev.edgewise.loadtests.series;

import dev.edgewise.tables.input.CsvRows;
import dev.edgewise.tables.input.Row;
import java.nio.file.Path;

/** Reads a Mahimahi link trace, where each line is a millisecond at which one packet may pass. */
public final class MahimahiReader {
  private final Series.Builder bins;
  private final long binMillis;
  private long latest;
  private long line;
  private int packets;

  private MahimahiReader(Path file, long binMillis) {
    this.bins = new Series.Builder(file);
    this.binMillis = binMillis;
  }

  /** Returns the packets in each bin, from time 0 to the bin of the last packet. */
  public static Series read(Path file, long binMillis) {
    MahimahiReader reader = new MahimahiReader(file, binMillis);
    CsvRows.read(file, reader::count);
    if (reader.packets > 0) {
      reader.endBin();
    }
    return reader.bins.build();
  }

  private void count(Row row) {
    row.requireFields(1, "a Mahimahi line");
    long millis = row.wholeNumber(0, "the time");
    if (millis < latest) {
      throw row.error("the time goes back from %d to %d".formatted(latest, millis));
    }
    if (millis / binMillis >= Series.MAX_SAMPLES) {
      throw row.error(
          "the time %d is past the limit of %d bins; times are milliseconds from the trace's start"
              .formatted(millis, Series.MAX_SAMPLES));
    }
    latest = millis;
    line = row.line();
    while (bins.size() < millis / binMillis) {
      endBin();
    }
    packets++;
  }

  private void endBin() {
    bins.add(line, packets);
    packets = 0;
  }
}
