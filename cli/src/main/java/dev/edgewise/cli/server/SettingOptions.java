package dev.edgewise.cli.server;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.node.config.ConfigLoader;
import dev.edgewise.node.config.NodeConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags that set a node's settings. */
final class SettingOptions {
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
  void name(String value) {
    flags.put("name", value);
  }

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Journal and logs (default: ~/.edgewise/nodes/NAME).")
  void dataDir(String value) {
    flags.put("dataDir", value);
  }

  @Option(
      names = "--slots",
      paramLabel = "N",
      description = "Jobs that run at once (default: one per core).")
  void slots(int value) {
    flags.put("slots", value);
  }

  @Option(
      names = "--gpus",
      paramLabel = "INDEX",
      split = ",",
      description = "The GPUs that it offers to gangs, like 0,1 (default: its slots).")
  void gpus(List<Integer> values) {
    values.forEach(flags.putArray("gpus")::add);
  }

  @Option(
      names = "--speed",
      paramLabel = "X",
      description = "Its speed, relative to what estimates assume (default: 1).")
  void speed(double value) {
    flags.put("speed", value);
  }

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description = "Memory for jobs, like 4GiB (default: 3/4 of the machine's).")
  void memory(String value) {
    flags.put("memory", value);
  }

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
  void pluginDir(String value) {
    flags.put("pluginDir", value);
  }

  @Option(
      names = "--bind",
      paramLabel = "HOST",
      description = "Where clients reach it (default: 127.0.0.1). Off loopback it serves HTTPS.")
  void bind(String value) {
    flags.put("bind", value);
  }

  @Option(
      names = "--http-port",
      paramLabel = "PORT",
      description = "Default: 7700; 0 takes a free one.")
  void httpPort(int value) {
    flags.put("httpPort", value);
  }

  @Option(
      names = "--bridge-port",
      paramLabel = "PORT",
      description = "The event-bus bridge (default: a free one).")
  void bridgePort(int value) {
    flags.put("bridgePort", value);
  }

  @Option(
      names = "--site",
      paramLabel = "NAME",
      description = "Shared by the nodes of one LAN (default: default).")
  void site(String value) {
    flags.put("site", value);
  }

  @Option(
      names = "--cluster-bind",
      paramLabel = "HOST",
      description = "Where the site's nodes reach it (default: 127.0.0.1).")
  void clusterBind(String value) {
    flags.put("clusterBind", value);
  }

  @Option(
      names = "--cluster-port",
      paramLabel = "PORT",
      description = "Default: the first free one from 5701.")
  void clusterPort(int value) {
    flags.put("clusterPort", value);
  }

  @Option(
      names = "--join",
      paramLabel = "HOST:PORT",
      split = ",",
      description = "The cluster address of another node of the site. Repeatable.")
  void join(List<String> values) {
    values.forEach(flags.putArray("join")::add);
  }

  @Option(
      names = "--link-bind",
      paramLabel = "HOST",
      description = "Where other sites reach it (default: 127.0.0.1).")
  void linkBind(String value) {
    flags.put("linkBind", value);
  }

  @Option(
      names = "--link-port",
      paramLabel = "PORT",
      description = "Default: the advertised one, else its last, else a free one.")
  void linkPort(int value) {
    flags.put("linkPort", value);
  }

  @Option(
      names = "--advertise",
      paramLabel = "HOST:PORT",
      description = "What other sites dial, if not the link's own address.")
  void advertise(String value) {
    flags.put("advertise", value);
  }

  /** Not part of {@link #load}, since a coordinator joins no fleet. */
  void inheritInvitation() {
    String inherited = System.getenv("EDGEWISE_INVITATION");
    if (!flags.has("invitation") && inherited != null && !inherited.isBlank()) {
      flags.put("invitation", inherited);
    }
  }

  /** An {@link IllegalArgumentException} says which setting is wrong. */
  NodeConfig load() {
    return ConfigLoader.load(file, flags, System.getenv());
  }
}
