package dev.edgewise.cli.verbs;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.cli.options.UsageException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What {@code --input [NAME=]FILE}, {@code URL[#sha256=HEX]} or {@code job://ID/OUTPUT} stands for.
 */
record InputArgument(JobInput input, @Nullable Path file) {
  private static final String OF_A_JOB = "job://";
  private static final Pattern NAMED = Pattern.compile("(?s)([^=:]+)=(.+)");

  /** Reads a file to its end, for its checksum. */
  static InputArgument parse(String typed) {
    Matcher named = NAMED.matcher(typed);
    return named.matches() && !Files.exists(Path.of(typed))
        ? of(named.group(1), named.group(2))
        : of(null, typed);
  }

  private static InputArgument of(@Nullable String name, String place) {
    if (place.regionMatches(true, 0, OF_A_JOB, 0, OF_A_JOB.length())) {
      String[] parts = place.substring(OF_A_JOB.length()).split("/", 2);
      if (parts.length < 2) {
        throw new IllegalArgumentException("write another job's output as job://ID/OUTPUT");
      }
      return new InputArgument(
          JobInput.outputOf(requireNonNullElse(name, parts[1]), parts[0], parts[1]), null);
    }
    if (!place.matches("(?s)\\w+://.*")) {
      return ofFile(name, Path.of(place));
    }
    return new InputArgument(name == null ? JobInput.url(place) : JobInput.url(name, place), null);
  }

  // A path below the current directory keeps its name, so the command can name it as typed.
  private static InputArgument ofFile(@Nullable String name, Path file) {
    if (!Files.isRegularFile(file)) {
      throw new IllegalArgumentException(
          file
              + (Files.exists(file)
                  ? " is not a plain file; pack a directory with tar"
                  : ": no such file"));
    }
    Path plain = file.normalize();
    Path kept = plain.isAbsolute() || plain.startsWith("..") ? plain.getFileName() : plain;
    try {
      JobInput input =
          JobInput.uploaded(
              requireNonNullElse(name, String.valueOf(kept).replace(File.separatorChar, '/')),
              Digests.of(file));
      return new InputArgument(Files.isExecutable(file) ? input.asExecutable() : input, file);
    } catch (IOException e) {
      throw new IllegalArgumentException(file + " cannot be read: " + e, e);
    }
  }

  /** Sends the file, unless the node has it. */
  void upload(NodeApi api, Terminal terminal) throws InterruptedException {
    String sha256 = input.sha256();
    if (file != null
        && sha256 != null
        && !api.stores(sha256)
        && !api.upload(file, terminal::note).equals(sha256)) {
      throw new UsageException(file + " changed while it was being uploaded");
    }
  }
}
