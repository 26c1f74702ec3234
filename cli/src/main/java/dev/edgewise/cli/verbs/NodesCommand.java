package dev.edgewise.cli.verbs;

import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.Page;
import dev.edgewise.api.TimeForecast;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "nodes",
    footer = {"%nExample:", "  edgewise nodes --url http://127.0.0.1:7701"},
    description = "List the nodes and their load.")
public final class NodesCommand extends Verb {
  @Option(names = "--json", description = "Print one JSON document, with every field.")
  boolean json;

  @Override
  int run(Terminal terminal) {
    Page<NodeInfo> nodes = node.api().nodes();
    if (json) {
      terminal.json(nodes);
      return ExitCode.OK;
    }
    Table table =
        new Table()
            .row(
                "NAME",
                "SITE",
                "STATE",
                "SLOTS",
                "GPUS",
                "SPEED",
                "QUEUED",
                "RUNNING",
                "PAUSED",
                "BACKLOG",
                "AGE",
                "RTT",
                "RTT-ERROR",
                "RTT-AGE",
                "RUN-ERROR",
                "RUN-AGE",
                "LABELS");
    for (NodeInfo each : nodes.items()) {
      Map<String, String> labels = new HashMap<>(each.labels());
      labels.remove("node");
      labels.remove("site");
      TimeForecast roundTrip = each.roundTripForecast();
      table.row(
          each.name(),
          each.site(),
          each.state().name().toLowerCase(Locale.ROOT),
          each.slots(),
          each.gpus().size(),
          each.speed(),
          each.queued(),
          each.running(),
          each.paused(),
          each.backlog(),
          each.age(),
          each.roundTrip(),
          roundTrip == null ? null : roundTrip.error(),
          roundTrip == null ? null : roundTrip.age(),
          each.runTimeError() == null ? null : Math.round(100 * each.runTimeError()) + "%",
          each.runTimeAge(),
          JobText.pairs(labels));
    }
    table.print(terminal);
    return ExitCode.OK;
  }
}
