package dev.edgewise.cli.replay;

import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UplinkInput;
import dev.edgewise.learning.uplink.LeasedCell;
import dev.edgewise.learning.uplink.UplinkPolicy;
import dev.edgewise.loadtests.report.Reportable;
import dev.edgewise.loadtests.uplink.UplinkReplay;
import dev.edgewise.tables.input.Progress;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "uplink",
    footer = {"%nExample:", "  edgewise replay uplink examples/uplink/medium.json"},
    description = "Compare learned uplink scheduling at pico stations with the classic rules.",
    sortOptions = false)
final class ReplayUplinkCommand extends ReplaySubcommand {
  @Mixin UplinkInput input;
  @Mixin PolicyOption policy;

  @Option(
      names = "--lease",
      paramLabel = "SLOTS",
      description =
          "Lease each pico its permit for this long. Default: give them afresh in each slot.")
  @Nullable Integer lease;

  @Option(names = "--no-bounds", description = "Skip the optimum, the bound and the ratios.")
  boolean noBounds;

  @Override
  Reportable replay(Progress progress) {
    List<UplinkPolicy> policies = policies(policy, UplinkPolicy.values(), UplinkPolicy::label);
    Flags.atLeast("--lease", lease, LeasedCell.SHORTEST_TERM);
    checkSchedule(input.files());
    UplinkReplay replay = new UplinkReplay(input.read(progress), input.seed(), lease, progress);
    Reportable result = replay.compare(policies, !noBounds);
    writeIfAsked(scheduleOut, out -> replay.writeSchedule(policies.get(0), out));
    return result;
  }
}
