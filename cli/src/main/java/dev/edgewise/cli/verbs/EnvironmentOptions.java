package dev.edgewise.cli.verbs;

import static dev.edgewise.cli.options.Flags.parsed;
import static java.util.Objects.requireNonNull;

import dev.edgewise.api.ByteSize;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UsageException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say what a command is given and where it may run, for jobs and for functions. */
final class EnvironmentOptions {
  @Option(
      names = {"-e", "--env"},
      paramLabel = "NAME=VALUE",
      description = "Set a variable. Repeatable.")
  List<String> env = new ArrayList<>();

  @Option(
      names = {"--require", "--requires"},
      paramLabel = "LABEL=VALUE",
      description = "A label that its node must have. Repeatable.")
  List<String> requires = new ArrayList<>();

  @Option(names = "--memory", paramLabel = "SIZE", description = "What it holds, like 512MiB.")
  @Nullable String memory;

  @Option(
      names = "--input",
      paramLabel = "[NAME=]PATH|URL",
      description =
          "Put a file, a directory or what a quoted pattern matches in its directory. A URL may end in #sha256=HEX, and job://ID/OUTPUT is what that job will make. Repeatable.")
  List<String> inputs = new ArrayList<>();

  @Option(names = "--image", paramLabel = "REF", description = "Run CMD in this OCI image.")
  @Nullable String image;

  @Option(
      names = "--secret",
      paramLabel = "VAR=NAME",
      description = "Set a variable to the secret of that name. Repeatable.")
  List<String> secrets = new ArrayList<>();

  /** Reads each file to its end, for its checksum. */
  List<InputArgument> inputs() {
    List<InputArgument> all = new ArrayList<>();
    for (String typed : inputs) {
      all.addAll(
          requireNonNull(parsed("--input", typed, text -> InputArgument.parse(text, Path.of("")))));
    }
    return Flags.accepted(() -> InputArgument.fitting(all));
  }

  Map<String, String> env() {
    return pairs("--env", env, true);
  }

  Map<String, String> secrets() {
    return pairs("--secret", secrets, true);
  }

  Map<String, String> requires() {
    return pairs("--require", requires, false);
  }

  @Nullable ByteSize memory() {
    return parsed("--memory", memory, ByteSize::parse);
  }

  private static Map<String, String> pairs(String flag, List<String> given, boolean lastWins) {
    Map<String, String> pairs = new HashMap<>();
    for (String pair : given) {
      int equals = pair.indexOf('=');
      if (equals < 1) {
        throw new UsageException(flag + " takes NAME=VALUE, not '" + pair + "'");
      }
      String name = pair.substring(0, equals);
      String value = pair.substring(equals + 1);
      String earlier = pairs.put(name, value);
      if (!lastWins && earlier != null && !earlier.equals(value)) {
        throw new UsageException(flag + " gives " + name + " two values, and a node has one");
      }
    }
    return pairs;
  }
}
