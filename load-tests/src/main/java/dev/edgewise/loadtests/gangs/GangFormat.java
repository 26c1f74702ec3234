package dev.edgewise.loadtests.gangs;

import dev.edgewise.loadtests.trace.BadInputException;
import dev.edgewise.loadtests.trace.Choices;
import dev.edgewise.loadtests.trace.TraceFiles;
import java.nio.file.Path;
import java.util.List;

/** The file formats that hold gangs. */
public enum GangFormat {
  PHILLY,
  JSON;

  private static final String CHOICES = "philly, json";

  public static GangFormat named(String name) {
    return Choices.format(name, values());
  }

  /** Returns the one format that all these files' names point to. */
  public static GangFormat of(List<Path> files) {
    if (files.stream().map(GangFormat::of).distinct().count() > 1) {
      throw new BadInputException("some files are philly and some json; a trace has one format");
    }
    return of(files.get(0));
  }

  private static GangFormat of(Path file) {
    String name = TraceFiles.plainName(file);
    if (name.endsWith(".json")) {
      return JSON;
    }
    if (name.endsWith(".csv") || name.contains("philly")) {
      return PHILLY;
    }
    throw new BadInputException(
        file + ": the name does not show the format; give --format, one of " + CHOICES);
  }
}
