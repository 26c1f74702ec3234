package dev.edgewise.node.drivers;

import static java.util.Objects.requireNonNull;

import dev.edgewise.node.drivers.cgroup.Cgroup;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A program to start. Each step that confines a command wraps it in another program, which does its
 * part and then executes the rest of the line.
 *
 * @param setUp shell commands that run before any program of the line
 * @param privateInput what the first program reads from descriptor 3, where no process list shows
 *     it
 */
record Launch(
    List<String> line,
    Map<String, String> environment,
    Path directory,
    List<String> setUp,
    String privateInput,
    boolean changesUser) {
  private static final Path ROOT = Path.of("/");

  Launch(List<String> line, Map<String, String> environment, Path directory) {
    this(line, environment, directory, List.of(), "", false);
  }

  Launch wrappedIn(String... wrapper) {
    return wrappedIn(List.of(wrapper));
  }

  Launch wrappedIn(List<String> wrapper) {
    List<String> longer = Stream.concat(wrapper.stream(), line.stream()).toList();
    return new Launch(longer, environment, directory, setUp, privateInput, changesUser);
  }

  /** Has it move into a cgroup before anything else runs. */
  Launch inCgroup(Cgroup cgroup) {
    return withSetUp(
        cgroup.joinFiles().stream()
            .map(file -> "echo 0 >'" + file.toString().replace("'", "'\\''") + "'")
            .collect(Collectors.joining(" && ")));
  }

  /** Wraps it in a program that changes the user. */
  Launch asOtherUser(List<String> wrapper) {
    return new Launch(line, environment, directory, setUp, privateInput, true).wrappedIn(wrapper);
  }

  Launch withSetUp(String shellCommand) {
    List<String> longer = Stream.concat(setUp.stream(), Stream.of(shellCommand)).toList();
    return new Launch(line, environment, directory, longer, privateInput, changesUser);
  }

  /**
   * Hides the job's variables and directory from the wrappers, until {@code env} applies them just
   * before the command starts. The variables travel under numbered names. Under their own names
   * LD_PRELOAD would act on the wrappers, and a shell would drop some; as arguments they would show
   * in the process list.
   */
  Launch withPackedEnvironment() {
    Map<String, String> carriers = wrapperEnvironment();
    StringBuilder unpack = new StringBuilder("-i --");
    environment.forEach(
        (name, value) -> {
          String carrier = "EDGEWISE_" + carriers.size();
          carriers.put(carrier, name + "=" + value);
          unpack.append(" ${").append(carrier).append('}');
        });
    List<String> env =
        new ArrayList<>(List.of("env", "-C", directory.toString(), "-S", unpack.toString()));
    if (line.get(0).contains("=")) {
      // env would take this program for one more variable, so nice executes it.
      env.addAll(List.of(Programs.ofNode("nice").orElseThrow().toString(), "-n0", "--"));
    }
    return new Launch(line, carriers, ROOT, setUp, privateInput, changesUser).wrappedIn(env);
  }

  /** Leaves the variables and the directory to a program that reads them from its private input. */
  Launch configuredThrough(List<String> program, String input) {
    return new Launch(line, wrapperEnvironment(), ROOT, setUp, input, changesUser)
        .wrappedIn(program);
  }

  boolean needsShell() {
    return !setUp.isEmpty() || !privateInput.isEmpty() || changesUser;
  }

  /**
   * Wraps it in a shell that waits for a line on its standard input, and then runs the set-up
   * commands. So the node can prepare the process first, and if the node dies meanwhile, nothing
   * runs.
   */
  Launch gated() {
    String script =
        Stream.of(
                Stream.of("read _", "unset PWD _"),
                setUp.stream(),
                Stream.of("exec \"$@\"" + (privateInput.isEmpty() ? "" : " 3<&0") + " </dev/null"))
            .flatMap(steps -> steps)
            .collect(Collectors.joining(" && "));
    return wrappedIn("/bin/sh", "-c", script, "edgewise");
  }

  private Map<String, String> wrapperEnvironment() {
    return new HashMap<>(
        Map.of(
            "PATH",
            Programs.SYSTEM_PATH,
            RunMarker.VARIABLE,
            requireNonNull(environment.get(RunMarker.VARIABLE))));
  }
}
