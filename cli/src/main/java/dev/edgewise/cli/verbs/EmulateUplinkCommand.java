package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.cli.UsageException;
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
public final class EmulateUplinkCommand extends AdminVerb<Emulation> {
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
    new Table()
        .row("Slots", result.slots())
        .row("Picos", result.picos())
        .row("Mean cost", result.cost())
        .row("Delay, in slots", result.delay())
        .row("Transmissions a slot", result.power())
        .row("Share dropped", result.drops())
        .row("Most joint at once", result.mostJoint())
        .row("Slots unanswered", result.unanswered())
        .row("Round trip", "p50 %d us, p99 %d us".formatted(result.p50Micros(), result.p99Micros()))
        .print(terminal);
  }
}
