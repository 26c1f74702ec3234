package dev.edgewise.tables.input;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** Finds and opens the files of a trace. A name that ends in {@code .gz} means gzip. */
public final class DataFiles {
  private static final String GZIP = ".gz";

  private DataFiles() {}

  /** The given files, with each directory replaced by its visible files in name order. */
  public static List<Path> expand(List<Path> paths) {
    List<Path> files = new ArrayList<>();
    for (Path path : paths) {
      if (!Files.exists(path)) {
        throw new BadInputException(path + ": no such file or directory");
      }
      files.addAll(Files.isDirectory(path) ? filesIn(path) : List.of(path));
    }
    return files;
  }

  /** The file's name in lower case, without {@code .gz}. */
  public static String plainName(Path file) {
    String name = lowerCaseName(file);
    return isGzipped(file) ? name.substring(0, name.length() - GZIP.length()) : name;
  }

  public static boolean isGzipped(Path file) {
    return lowerCaseName(file).endsWith(GZIP);
  }

  public static InputStream open(Path file) throws IOException {
    InputStream bytes = Files.newInputStream(file);
    try {
      return isGzipped(file) ? new GZIPInputStream(bytes) : bytes;
    } catch (IOException notGzip) {
      bytes.close();
      throw notGzip;
    }
  }

  private static String lowerCaseName(Path file) {
    return String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
  }

  private static List<Path> filesIn(Path directory) {
    try (Stream<Path> entries = Files.list(directory)) {
      List<Path> files =
          entries.filter(file -> !lowerCaseName(file).startsWith(".")).sorted().toList();
      if (files.isEmpty()) {
        throw new BadInputException(directory + ": the directory holds no files");
      }
      for (Path file : files) {
        if (Files.isDirectory(file)) {
          throw new BadInputException(
              directory
                  + ": holds the directory "
                  + file.getFileName()
                  + "; name the trace's files or their own directory");
        }
      }
      return files;
    } catch (IOException failure) {
      throw new BadInputException(directory + ": " + BadInputException.describe(failure), failure);
    }
  }
}
