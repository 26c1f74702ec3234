package dev.edgewise.loadtests.vms;

import dev.edgewise.loadtests.series.PlanetLabReader;
import dev.edgewise.loadtests.series.Series;
import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.tables.input.DataFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The formats of VM traces. Each has one file for each VM. */
public enum VmFormat {
  PLANETLAB,
  BITBRAINS;

  public static VmFormat of(@Nullable String typed, List<Path> files) {
    return Formats.choose(typed, values(), files, VmFormat::of);
  }

  private static VmFormat of(Path file) {
    String path = file.toAbsolutePath().toString().toLowerCase(Locale.ROOT);
    if (DataFiles.plainName(file).endsWith(".csv")
        || path.lastIndexOf("bitbrains") > path.lastIndexOf("planetlab")) {
      return BITBRAINS;
    }
    if (path.contains("planetlab")) {
      return PLANETLAB;
    }
    throw Formats.notShownBy(file, values());
  }

  Readings read(Path file) {
    if (this == BITBRAINS) {
      return BitbrainsReader.read(file);
    }
    Series series = PlanetLabReader.read(file);
    return new Readings(
        series.name(),
        LongStream.range(0, series.size()).map(slot -> slot * VmTrace.SLOT_SECONDS).toArray(),
        DoubleStream.of(series.samples()).map(percent -> percent / 100).toArray(),
        series.skipped());
  }
}
