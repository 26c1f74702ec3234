package dev.edgewise.loadtests.gangs;

import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.tables.input.DataFiles;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The file formats that hold gangs. */
public enum GangFormat {
  PHILLY,
  JSON;

  public static GangFormat of(@Nullable String typed, List<Path> files) {
    return Formats.choose(typed, values(), files, GangFormat::of);
  }

  private static GangFormat of(Path file) {
    String name = DataFiles.plainName(file);
    if (name.endsWith(".json")) {
      return JSON;
    }
    if (name.endsWith(".csv") || name.contains("philly")) {
      return PHILLY;
    }
    throw Formats.notShownBy(file, values());
  }
}
