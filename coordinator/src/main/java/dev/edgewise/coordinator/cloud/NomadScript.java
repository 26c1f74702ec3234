package dev.edgewise.coordinator.cloud;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.edgewise.node.model.run.Assignment;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The shell script that runs a job's command in a Nomad task. Nomad expands ${...} and %{...} in
 * arguments and variables, so the script travels in variables as Base64.
 */
record NomadScript(Map<String, String> variables) {
  static final String FIRST_VARIABLE = "EDGEWISE_SCRIPT_0";

  /** Linux refuses to start a program with one variable of 128 KiB. */
  private static final int VARIABLE_LENGTH = 1 << 16;

  /*
   * Whatever its policies say, Nomad starts a task again: in a new allocation after a drain, a stop
   * or a preemption, and in the same one after a restart. The job's name keeps the command from
   * running in the first case (see NomadApi.pin), and a file does in the second.
   */
  private static final String RUN_ONCE =
      """
      case $NOMAD_JOB_NAME in "$NOMAD_JOB_ID" | *"$NOMAD_ALLOC_ID") ;; *) exit 1 ;; esac
      [ -e "$NOMAD_TASK_DIR/.edgewise-started" ] && exit 1
      true 2>/dev/null >"$NOMAD_TASK_DIR/.edgewise-started"
      """;

  static NomadScript of(Assignment assignment) {
    String script = RUN_ONCE + "exec env -- " + quotedWords(assignment);
    String encoded = Base64.getEncoder().encodeToString(script.getBytes(UTF_8));
    Map<String, String> variables = new LinkedHashMap<>();
    for (int from = 0; from < encoded.length(); from += VARIABLE_LENGTH) {
      variables.put(
          "EDGEWISE_SCRIPT_" + variables.size(),
          encoded.substring(from, Math.min(encoded.length(), from + VARIABLE_LENGTH)));
    }
    return new NomadScript(variables);
  }

  /** Returns the arguments with which /bin/sh decodes the script and runs it. */
  List<String> arguments() {
    return List.of(
        "-c",
        "exec 2>&1; EDGEWISE_SCRIPT=$(echo $%s | base64 -d) || exit; unset %s; eval \"$EDGEWISE_SCRIPT\""
            .formatted(String.join("$", variables.keySet()), String.join(" ", variables.keySet())));
  }

  private static String quotedWords(Assignment assignment) {
    Map<String, String> variables = new TreeMap<>(assignment.spec().env());
    if (assignment.spec().cpus() != null) {
      variables.putIfAbsent("OMP_NUM_THREADS", Integer.toString(assignment.spec().slotsEach()));
    }
    variables.put("EDGEWISE_JOB_ID", requireNonNull(assignment.spec().id()));
    variables.put("EDGEWISE_ATTEMPT", Integer.toString(assignment.attempt()));
    List<String> command = assignment.spec().command();
    // env would take a program with '=' in its name for a variable. Others are not run through a
    // shell, since it drops or resets some variables.
    Stream<String> shell =
        command.get(0).contains("=")
            ? Stream.of("/bin/sh", "-c", "exec \"$@\"", "sh")
            : Stream.empty();
    return Stream.of(variables.entrySet().stream().map(Object::toString), shell, command.stream())
        .flatMap(words -> words)
        .map(word -> "'" + word.replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" "));
  }
}
