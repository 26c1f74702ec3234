package dev.edgewise.loadtests.cache;

import dev.edgewise.loadtests.trace.BadInputException;
import dev.edgewise.loadtests.trace.Choices;
import dev.edgewise.loadtests.trace.TraceFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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

  public static CacheFormat named(String name) {
    return Choices.named("format", name, List.of(values()), CacheFormat::label);
  }

  /** Returns the one format that all these files' names point to. */
  public static CacheFormat of(List<Path> files) {
    List<CacheFormat> formats = files.stream().map(CacheFormat::of).distinct().toList();
    if (formats.size() > 1) {
      throw new BadInputException(
          "some files are %s and some %s; a trace has one format"
              .formatted(formats.get(0).label(), formats.get(1).label()));
    }
    return formats.get(0);
  }

  // Two formats are published as *.trace, and told apart only by their directories.
  private static CacheFormat of(Path file) {
    String name = TraceFiles.plainName(file);
    Path directory = file.toAbsolutePath().normalize().getParent();
    String folder = directory == null ? "" : TraceFiles.plainName(directory);
    return Stream.of(values())
        .filter(
            format ->
                name.endsWith("." + format.label()) || (format == CLF && name.endsWith(".log")))
        .findFirst()
        .or(
            () ->
                Stream.of(LIRS, CACHE2K)
                    .filter(
                        format -> name.contains(format.label()) || folder.equals(format.label()))
                    .findFirst())
        .orElseThrow(
            () ->
                new BadInputException(
                    file
                        + ": the name does not show the format; give --format, one of "
                        + labels()));
  }

  private String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static String labels() {
    return Stream.of(values()).map(CacheFormat::label).collect(Collectors.joining(", "));
  }
}
