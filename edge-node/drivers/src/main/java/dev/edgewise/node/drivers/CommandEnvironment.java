package dev.edgewise.node.drivers;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The variables that a command starts with. */
final class CommandEnvironment {
  // Named one by one, since any other variable of the node's may be a secret.
  private static final Set<String> INHERITED =
      Set.of(
          "PATH",
          "HOME",
          "USER",
          "LOGNAME",
          "LANG",
          "LANGUAGE",
          "LC_ALL",
          "LC_COLLATE",
          "LC_CTYPE",
          "LC_MESSAGES",
          "LC_NUMERIC",
          "LC_TIME",
          "TZ",
          "TMPDIR",
          "JAVA_HOME");

  private CommandEnvironment() {}

  static Map<String, String> of(TaskContext context, Map<String, String> ofNode) {
    Map<String, String> variables = new HashMap<>();
    for (String name : INHERITED) {
      String value = ofNode.get(name);
      if (value != null) {
        variables.put(name, value);
      }
    }
    variables.putAll(context.spec().env());
    DeviceVariables.addTo(variables, context.assignment(), context.settings().hasGpus());
    variables.put("EDGEWISE_JOB_ID", context.jobId());
    variables.put("EDGEWISE_ATTEMPT", Integer.toString(context.attempt()));
    variables.put("EDGEWISE_NODE", context.settings().node());
    variables.put(RunMarker.VARIABLE, RunMarker.value(context.settings().storeId(), context.run()));
    return variables;
  }
}
