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
 * A program to start. Each step that confines a command puts a program in front, which replaces
 * itself with the rest of the line.
 *
 * @param setUp commands of a shell that runs before all of them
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

  Launch behind(String... wrapper) {
    return behind(List.of(wrapper));
  }

  Launch behind(List<String> wrapper) {
    List<String> longer = Stream.concat(wrapper.stream(), line.stream()).toList();
    return new Launch(longer, environment, directory, setUp, privateInput, changesUser);
  }

  /** Has it move into a cgroup before anything else runs. */
  Launch within(Cgroup cgroup) {
    return after(
        cgroup.entrances().stream()
            .map(file -> "echo 0 >'" + file.toString().replace("'", "'\\''") + "'")
            .collect(Collectors.joining(" && ")));
  }

  /** Puts a program in front that changes the user. */
  Launch asOtherUser(List<String> wrapper) {
    return new Launch(line, environment, directory, setUp, privateInput, true).behind(wrapper);
  }

  Launch after(String shellCommand) {
    List<String> longer = Stream.concat(setUp.stream(), Stream.of(shellCommand)).toList();
    return new Launch(line, environment, directory, longer, privateInput, changesUser);
  }

  /**
   * Keeps the job's variables and its directory from the programs in front, until {@code env} puts
   * them in force. The variables travel under numbered names: under their own, LD_PRELOAD would act
   * too early and a shell would drop some, and as arguments they would show in the process list.
   */
  Launch packed() {
    Map<String, String> carriers = ofHelpers();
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
      env.addAll(
          List.of(
              Programs.ofNode("nice").orElseThrow().toString(),
              "-n0",
              "--")); // To env, it would be one more variable.
    }
    return new Launch(line, carriers, ROOT, setUp, privateInput, changesUser).behind(env);
  }

  /** Leaves the variables and the directory to a program that reads them from its private input. */
  Launch handedTo(List<String> program, String input) {
    return new Launch(line, ofHelpers(), ROOT, setUp, input, changesUser).behind(program);
  }

  boolean needsShell() {
    return !setUp.isEmpty() || !privateInput.isEmpty() || changesUser;
  }

  /**
   * Puts a shell in front, which waits for a line on its standard input and then does the setting
   * up. If the node dies first, nothing runs.
   */
  Launch held() {
    String script =
        Stream.of(
                Stream.of("read _", "unset PWD _"),
                setUp.stream(),
                Stream.of("exec \"$@\"" + (privateInput.isEmpty() ? "" : " 3<&0") + " </dev/null"))
            .flatMap(steps -> steps)
            .collect(Collectors.joining(" && "));
    return behind("/bin/sh", "-c", script, "edgewise");
  }

  private Map<String, String> ofHelpers() {
    return new HashMap<>(
        Map.of(
            "PATH",
            Programs.SYSTEM_PATH,
            RunMarker.VARIABLE,
            requireNonNull(environment.get(RunMarker.VARIABLE))));
  }
}
