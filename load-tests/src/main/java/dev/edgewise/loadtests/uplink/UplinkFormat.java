package dev.edgewise.loadtests.uplink;

import dev.edgewise.loadtests.trace.BadInputException;
import dev.edgewise.loadtests.trace.Choices;
import dev.edgewise.loadtests.trace.TraceFiles;
import java.nio.file.Path;

/** What the input of an uplink replay may be. */
public enum UplinkFormat {
  SCENARIO,
  MAHIMAHI,
  UCC;

  private static final String CHOICES = "scenario, mahimahi, ucc";

  public static UplinkFormat named(String name) {
    return Choices.format(name, values());
  }

  static UplinkFormat of(Path file) {
    String name = TraceFiles.plainName(file);
    return switch (name.substring(name.lastIndexOf('.') + 1)) {
      case "json" -> SCENARIO;
      case "up", "down" -> MAHIMAHI;
      case "csv", "tsv" -> UCC;
      default ->
          throw new BadInputException(
              file + ": the name does not show the format; give --format, one of " + CHOICES);
    };
  }
}
