package dev.edgewise.loadtests.cache;

import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.tables.input.DataFiles;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The file formats that hold cache requests. */
public enum CacheFormat {
  /** One block number to a line. */
  LIRS,
  /** One big-endian 32-bit key after another. */
  CACHE2K,
  /** A web server's Common or Combined Log Format. */
  CLF,
  /**
   * The columns {@code cache} and {@code key}; the only format that says where a request was made.
   */
  CSV;

  public static CacheFormat of(@Nullable String typed, List<Path> files) {
    return Formats.choose(typed, values(), files, CacheFormat::of);
  }

  // Two formats are published as *.trace, and told apart only by their directories.
  private static CacheFormat of(Path file) {
    String name = DataFiles.plainName(file);
    Path directory = file.toAbsolutePath().normalize().getParent();
    String folder = directory == null ? "" : DataFiles.plainName(directory);
    for (CacheFormat format : values()) {
      if (name.endsWith("." + Formats.label(format)) || (format == CLF && name.endsWith(".log"))) {
        return format;
      }
    }
    for (CacheFormat format : List.of(LIRS, CACHE2K)) {
      if (name.contains(Formats.label(format)) || folder.equals(Formats.label(format))) {
        return format;
      }
    }
    throw Formats.notShownBy(file, values());
  }
}
