package dev.edgewise.cli.verbs;

import static dev.edgewise.cli.verbs.JobText.time;

import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.Page;
import dev.edgewise.api.TimeForecast;
import dev.edgewise.tables.output.TextTable;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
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
    TextTable.of(nodes.items())
        .column("NAME", NodeInfo::name)
        .column("SITE", NodeInfo::site)
        .column("STATE", each -> each.state().name().toLowerCase(Locale.ROOT))
        .column("COPIES", each -> each.state() == NodeInfo.State.DOWN ? null : each.copies())
        .column("STANDBY", NodeInfo::standby)
        .column("SLOTS", NodeInfo::slots)
        .column("GPUS", each -> each.gpus().size())
        .column("SPEED", NodeInfo::speed)
        .column("QUEUED", NodeInfo::queued)
        .column("RUNNING", NodeInfo::running)
        .column("PAUSED", NodeInfo::paused)
        .column("BACKLOG", each -> time(each.backlog()))
        .column("AGE", each -> time(each.age()))
        .column("RTT", each -> time(each.roundTrip()))
        .column("RTT-ERROR", each -> roundTrip(each, TimeForecast::error))
        .column("RTT-AGE", each -> roundTrip(each, TimeForecast::age))
        .column("RUN-ERROR", each -> percent(each.runTimeError()))
        .column("RUN-AGE", each -> time(each.runTimeAge()))
        .column("LABELS", NodesCommand::ownLabels)
        .print(terminal.out);
    nodes.items().stream()
        .filter(each -> each.note() != null)
        .forEach(each -> terminal.out.println(each.name() + " " + each.note()));
    return ExitCode.OK;
  }

  private static @Nullable String roundTrip(
      NodeInfo node, Function<TimeForecast, @Nullable Duration> part) {
    return node.roundTripForecast() == null ? null : time(part.apply(node.roundTripForecast()));
  }

  private static @Nullable String percent(@Nullable Double share) {
    return share == null ? null : Math.round(100 * share) + "%";
  }

  private static @Nullable String ownLabels(NodeInfo node) {
    Map<String, String> labels = new HashMap<>(node.labels());
    labels.keySet().removeAll(Set.of("node", "site"));
    return JobText.pairs(labels);
  }
}
