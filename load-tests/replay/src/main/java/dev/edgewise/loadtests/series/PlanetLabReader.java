package dev.edgewise.loadtests.series;

import dev.edgewise.tables.input.CsvRows;
import java.nio.file.Path;

/** Reads one machine of the PlanetLab traces: its CPU use in percent, a line every five minutes. */
public final class PlanetLabReader {
  private PlanetLabReader() {}

  public static Series read(Path file) {
    Series.Builder series = new Series.Builder(file);
    CsvRows.read(
        file,
        row -> {
          row.requireFields(1, "a PlanetLab line");
          double percent = row.number(0, "the CPU use").doubleValue();
          if (percent < 0 || percent > 100) {
            throw row.error("the CPU use must be from 0 to 100, not " + row.fields().get(0));
          }
          series.add(row.line(), percent);
        });
    return series.build();
  }
}
