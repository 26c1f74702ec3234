package dev.edgewise.tables.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.DataFiles;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** Writes the files that a user asked for. */
public final class OutputFiles {
  public interface Content {
    void writeTo(Writer writer) throws IOException;
  }

  private OutputFiles() {}

  /**
   * Fails before a long run, not after it, if an output cannot be written or would destroy data.
   */
  public static void checkTargets(List<Path> outputs, List<Path> inputs) {
    List<Path> taken = new ArrayList<>(inputs);
    for (Path output : outputs) {
      Path directory = output.toAbsolutePath().getParent();
      if (directory == null || Files.isDirectory(output)) {
        throw new BadInputException(output + ": is a directory; name a file to write");
      }
      if (!Files.isDirectory(directory)) {
        throw new BadInputException(output + ": its directory does not exist");
      }
      if (!Files.isWritable(Files.exists(output) ? output : directory)) {
        throw new BadInputException(output + ": permission denied");
      }
      if (taken.stream().anyMatch(other -> sameFile(other, output))) {
        throw new BadInputException(
            output + ": this run already reads or writes that file; choose another name");
      }
      taken.add(output);
    }
  }

  /** Writes UTF-8, gzipped if the name ends in {@code .gz}. */
  public static void write(Path file, Content content) {
    try (OutputStream bytes = Files.newOutputStream(file);
        Writer writer =
            new BufferedWriter(
                new OutputStreamWriter(
                    DataFiles.isGzipped(file) ? new GZIPOutputStream(bytes) : bytes, UTF_8))) {
      content.writeTo(writer);
    } catch (IOException failure) {
      throw cannotWrite(file, failure);
    } catch (UncheckedIOException failure) {
      throw cannotWrite(file, requireNonNull(failure.getCause()));
    }
  }

  private static UncheckedIOException cannotWrite(Path file, IOException failure) {
    return new UncheckedIOException(
        "cannot write " + file + ": " + BadInputException.describe(failure), failure);
  }

  private static boolean sameFile(Path a, Path b) {
    try {
      return Files.isSameFile(a, b);
    } catch (IOException notThereYet) {
      return a.toAbsolutePath().normalize().equals(b.toAbsolutePath().normalize());
    }
  }
}
