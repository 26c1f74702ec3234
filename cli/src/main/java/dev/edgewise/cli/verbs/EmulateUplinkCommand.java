package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.cli.options.UplinkInput;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.loadtests.stations.BridgeLink;
import dev.edgewise.loadtests.stations.Emulation;
import dev.edgewise.loadtests.uplink.UplinkWorkload;
import dev.edgewise.tables.input.Progress;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "emulate-uplink",
    footer = {"%nExample:", "  edgewise emulate-uplink examples/uplink/medium.json"},
    description = "Emulate pico stations that a node schedules, slot by slot, over its event bus.")
public final class EmulateUplinkCommand extends QueryVerb<Emulation> {
  private static final Duration LONGEST_SLOT = Duration.ofMinutes(1);

  @Mixin UplinkInput input;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "The picos are NAME-0, NAME-1 and so on. Default: ${DEFAULT-VALUE}.")
  String name = "pico";

  @Option(
      names = "--slot",
      paramLabel = "TIME",
      description = "The least length of a slot; 0s runs flat out. Default: ${DEFAULT-VALUE}.")
  String slot = "1ms";

  @Override
  Emulation ask(NodeApi api, Terminal terminal) {
    Admin.checkName("--name", name);
    Duration length = Durations.parse(slot);
    if (length.compareTo(LONGEST_SLOT) > 0) {
      throw new UsageException("--slot must be at most 1m, not " + slot);
    }
    UplinkWorkload workload = input.read(Progress.SILENT);
    try (BridgeLink link = new BridgeLink(node.endpoints(List.of()).get(0))) {
      return Emulation.run(
          workload, new Emulation.Settings(name, length, input.seed()), link, terminal::note);
    }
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
        .field(
            "Round trip", "p50 %d us, p99 %d us".formatted(result.p50Micros(), result.p99Micros()))
        .print(terminal);
  }
}
