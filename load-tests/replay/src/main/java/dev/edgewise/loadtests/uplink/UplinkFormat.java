package dev.edgewise.loadtests.uplink;

import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.tables.input.DataFiles;
import java.nio.file.Path;

/** What the input of an uplink replay may be. */
public enum UplinkFormat {
  SCENARIO,
  MAHIMAHI,
  UCC;

  static UplinkFormat of(Path file) {
    String name = DataFiles.plainName(file);
    return switch (name.substring(name.lastIndexOf('.') + 1)) {
      case "json" -> SCENARIO;
      case "up", "down" -> MAHIMAHI;
      case "csv", "tsv" -> UCC;
      default -> throw Formats.notShownBy(file, values());
    };
  }
}
