package dev.edgewise.cli.server;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.config.ConfigLoader;
import dev.edgewise.node.server.config.NodeSettings;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * The flags that set a node's settings. Each field but {@link #file} is named after its setting.
 */
final class SettingOptions {
  @Spec CommandSpec self;

  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  final ObjectNode flags = JsonNodeFactory.instance.objectNode();

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "Settings in YAML. EDGEWISE_NODE_* variables win over it, and flags over both.")
  @Nullable Path file;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "Unique among the nodes (default: local).")
  @Nullable String name;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Journal and logs (default: ~/.edgewise/nodes/NAME).")
  @Nullable String dataDir;

  @Option(
      names = "--slots",
      paramLabel = "N",
      description = "How many cores it gives to jobs (default: all).")
  @Nullable Integer slots;

  @Option(
      names = "--gpus",
      paramLabel = "INDEX|auto",
      split = ",",
      description =
          "The GPUs that jobs may ask for, like 0,1; auto takes those that nvidia-smi lists.")
  @Nullable List<String> gpus;

  @Option(
      names = "--speed",
      paramLabel = "X",
      description = "Its speed, relative to what estimates assume (default: 1).")
  @Nullable Double speed;

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description = "Memory for jobs, like 4GiB (default: 3/4 of the machine's).")
  @Nullable String memory;

  @Option(
      names = "--isolation",
      paramLabel = "LEVEL",
      description = "How commands are contained: basic (the default), limits or sandbox.")
  @Nullable String isolation;

  @Option(
      names = "--label",
      paramLabel = "KEY=VALUE",
      description = "A label that jobs can require. Repeatable.")
  void labels(Map<String, String> values) {
    ObjectNode labels = flags.withObjectProperty("labels");
    values.forEach(
        (name, value) -> {
          if (!labels.path(name).asText(value).equals(value)) {
            throw new ParameterException(
                command.commandLine(), "--label gives " + name + " two values");
          }
          labels.put(name, value);
        });
  }

  @Option(
      names = "--plugin-dir",
      paramLabel = "DIR",
      description = "Jars with job handlers (default: plugins in the data directory).")
  @Nullable String pluginDir;

  @Option(
      names = "--bind",
      paramLabel = "HOST",
      description = "Where clients reach it (default: 127.0.0.1). Off loopback it serves HTTPS.")
  @Nullable String bind;

  @Option(
      names = "--http-port",
      paramLabel = "PORT",
      description = "Default: 7700; 0 takes a free one.")
  @Nullable Integer httpPort;

  @Option(
      names = "--bridge-port",
      paramLabel = "PORT",
      description = "The event-bus bridge (default: a free one).")
  @Nullable Integer bridgePort;

  @Option(
      names = "--site",
      paramLabel = "NAME",
      description = "Shared by the nodes of one LAN (default: default).")
  @Nullable String site;

  @Option(
      names = "--cluster-bind",
      paramLabel = "HOST",
      description = "Where the site's nodes reach it (default: 127.0.0.1).")
  @Nullable String clusterBind;

  @Option(
      names = "--cluster-port",
      paramLabel = "PORT",
      description = "Default: the first free one from 5701.")
  @Nullable Integer clusterPort;

  @Option(
      names = "--join",
      paramLabel = "HOST:PORT",
      split = ",",
      description = "The cluster address of another node of the site. Repeatable.")
  @Nullable List<String> join;

  @Option(
      names = "--link-bind",
      paramLabel = "HOST",
      description = "Where other sites reach it (default: 127.0.0.1).")
  @Nullable String linkBind;

  @Option(
      names = "--link-port",
      paramLabel = "PORT",
      description = "Default: the advertised one, else its last, else a free one.")
  @Nullable Integer linkPort;

  @Option(
      names = "--advertise",
      paramLabel = "HOST:PORT",
      description = "What other sites dial, if not the link's own address.")
  @Nullable String advertise;

  /** Takes the invitation from the environment, unless a flag has given one. */
  void inheritInvitation() {
    String inherited = System.getenv("EDGEWISE_INVITATION");
    if (!flags.has("invitation") && inherited != null && !inherited.isBlank()) {
      flags.put("invitation", inherited);
    }
  }

  /** An {@link IllegalArgumentException} says which setting is wrong. */
  NodeSettings load() {
    for (OptionSpec option : self.options()) {
      Object value = option.getValue();
      if (value != null
          && option.userObject() instanceof Field field
          && !field.getName().equals("file")) {
        flags.set(field.getName(), Wire.tree(value));
      }
    }
    return ConfigLoader.load(file, flags, System.getenv());
  }
}
