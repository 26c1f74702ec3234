package dev.edgewise.loadtests.gangs;

import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.tables.input.InputFiles;
import java.nio.file.Path;
import java.util.List;

/** The file formats that hold gangs. */
public enum GangFormat {
  PHILLY,
  JSON;

  public static GangFormat named(String name) {
    return Formats.named(name, values());
  }

  /** Returns the one format that all these files' names point to. */
  public static GangFormat of(List<Path> files) {
    return Formats.common(files, GangFormat::of);
  }

  private static GangFormat of(Path file) {
    String name = InputFiles.plainName(file);
    if (name.endsWith(".json")) {
      return JSON;
    }
    if (name.endsWith(".csv") || name.contains("philly")) {
      return PHILLY;
    }
    throw Formats.notShownBy(file, values());
  }
}
