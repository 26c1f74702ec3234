package dev.edgewise.loadtests.forecast;

import dev.edgewise.loadtests.series.CsvSeriesReader;
import dev.edgewise.loadtests.series.MahimahiReader;
import dev.edgewise.loadtests.series.PlanetLabReader;
import dev.edgewise.loadtests.series.Series;
import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.DataFiles;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The file formats that hold a series. */
public enum SeriesFormat {
  PLANETLAB,
  MAHIMAHI,
  CSV;

  private static final int BIN_MILLIS = 100;

  public static SeriesFormat of(@Nullable String typed, List<Path> files) {
    return Formats.choose(typed, values(), files, SeriesFormat::of);
  }

  private static SeriesFormat of(Path file) {
    String name = DataFiles.plainName(file);
    String path = file.toAbsolutePath().toString().toLowerCase(Locale.ROOT);
    if (name.endsWith(".csv") || name.endsWith(".tsv")) {
      return CSV;
    }
    if (name.endsWith(".up") || name.endsWith(".down") || path.contains("mahimahi")) {
      return MAHIMAHI;
    }
    if (path.contains("planetlab")) {
      return PLANETLAB;
    }
    throw Formats.notShownBy(file, values());
  }

  /** Returns one series for each file. Only CSV has columns. */
  public List<Series> read(List<Path> files, @Nullable String column, Progress progress) {
    if (column != null && this != CSV) {
      throw new BadInputException("--column is for CSV files");
    }
    List<Series> all = new ArrayList<>();
    long samples = 0;
    for (Path file : files) {
      Series series =
          switch (this) {
            case PLANETLAB -> PlanetLabReader.read(file);
            case MAHIMAHI -> MahimahiReader.read(file, BIN_MILLIS);
            case CSV -> CsvSeriesReader.read(file, column);
          };
      samples += series.size();
      if (samples > Series.MAX_SAMPLES) {
        throw new BadInputException(
            file + ": the files hold more than the limit of " + Series.MAX_SAMPLES + " samples");
      }
      all.add(series);
      progress.report("reading", all.size(), files.size());
    }
    return all;
  }
}
