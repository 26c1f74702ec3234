package dev.edgewise.node.drivers;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds programs as a shell would. */
public final class Programs {
  /** Where the node's own helpers are looked for while a job's variables are not yet in force. */
  static final String SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin";

  private Programs() {}

  /** Looks on the node's own path. */
  public static Optional<Path> ofNode(String program) {
    return candidates(program, System.getenv())
        .filter(file -> file.isAbsolute() && file.isFile() && file.canExecute())
        .map(File::toPath)
        .findFirst();
  }

  /** Prepares one of the system's tools, which gets none of the node's variables. */
  static ProcessBuilder helper(List<String> line) {
    ProcessBuilder builder =
        new ProcessBuilder(line)
            .directory(new File("/"))
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    builder.environment().put("PATH", SYSTEM_PATH);
    return builder;
  }

  /** Returns the files that a program's name may stand for, some relative to its directory. */
  static Stream<File> candidates(String program, Map<String, String> environment) {
    return program.contains("/")
        ? Stream.of(new File(program))
        : Stream.of(environment.getOrDefault("PATH", "/usr/bin:/bin").split(":", -1))
            .map(directory -> new File(directory.isEmpty() ? "." : directory, program));
  }
}
