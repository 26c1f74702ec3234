package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UplinkInput;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.loadtests.stations.Emulation;
import dev.edgewise.loadtests.stations.NodeLink;
import dev.edgewise.loadtests.uplink.UplinkWorkload;
import dev.edgewise.tables.input.Progress;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "emulate-uplink",
    footer = {"%nExample:", "  edgewise emulate-uplink examples/uplink/medium.json"},
    description = "Emulate pico stations that a node schedules, slot by slot, against a deadline.")
public final class EmulateUplinkCommand extends QueryVerb<Emulation> {
  private static final Duration LONGEST_SLOT = Duration.ofMinutes(1);
  private static final Duration DEADLINE_FLAT_OUT = Duration.ofSeconds(5);

  @Mixin UplinkInput input;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "The picos are NAME-0, NAME-1 and so on. Default: ${DEFAULT-VALUE}.")
  String name = "pico";

  @Option(
      names = "--slot",
      paramLabel = "TIME",
      description = "The length of a slot; 0s runs flat out. Default: ${DEFAULT-VALUE}.")
  String slot = "1ms";

  @Option(
      names = "--deadline",
      paramLabel = "TIME",
      description =
          "A later grant is played as local decoding. Default: a slot, or 5s when flat out.")
  @Nullable String deadline;

  @Option(
      names = "--controller",
      paramLabel = "URL",
      description = "Another node, which takes its share of the picos. Repeatable.")
  List<String> controllers = List.of();

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      description = "What the nodes decide by, as in 'replay uplink'. Default: ${DEFAULT-VALUE}.")
  String policy = "olius";

  @Override
  Emulation ask(NodeApi api, Terminal terminal) {
    Admin.checkName("--name", name);
    Duration length = time("--slot", slot);
    Duration due =
        deadline != null
            ? time("--deadline", deadline)
            : length.isZero() ? DEADLINE_FLAT_OUT : length;
    Emulation.Settings settings =
        new Emulation.Settings(
            name, Flags.accepted(() -> Emulation.policy(policy)), length, due, input.seed());
    UplinkWorkload workload = input.read(Progress.SILENT);
    if (controllers.size() >= workload.scenario().stations().size()) {
      throw new UsageException("there are more nodes than picos; give fewer of --controller");
    }
    List<Endpoint> named = node.endpoints(controllers);
    List<NodeLink> links =
        Stream.concat(
                Stream.of(named.get(0)), named.stream().skip(named.size() - controllers.size()))
            .map(NodeLink::new)
            .toList();
    try {
      return Emulation.run(workload, settings, links, terminal::note);
    } finally {
      links.forEach(NodeLink::close);
    }
  }

  private static Duration time(String flag, String text) {
    Duration time = Durations.parse(text);
    if (time.compareTo(LONGEST_SLOT) > 0) {
      throw new UsageException(flag + " must be at most 1m, not " + text);
    }
    return time;
  }

  @Override
  void print(Emulation result, Terminal terminal) {
    new FieldList()
        .field("Slots", result.slots())
        .field("Picos", result.picos())
        .field("Mean cost", result.cost())
        .field("Delay, in slots", result.delay())
        .field("Transmissions a slot", result.power())
        .field("Share dropped", result.drops())
        .field("Most joint at once", result.mostJoint())
        .field("Slots unanswered", result.unanswered())
        .field("Share of slots late", result.late())
        .field(
            "Round trip", "p50 %d us, p99 %d us".formatted(result.p50Micros(), result.p99Micros()))
        .print(terminal);
  }
}
