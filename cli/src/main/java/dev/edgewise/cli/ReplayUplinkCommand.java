package dev.edgewise.cli;

import dev.edgewise.cli.verbs.UplinkInput;
import dev.edgewise.learning.uplink.LeasedCell;
import dev.edgewise.learning.uplink.UplinkPolicy;
import dev.edgewise.loadtests.uplink.UplinkReplay;
import dev.edgewise.loadtests.uplink.UplinkResult;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.OutputFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code edgewise replay uplink}. */
@Command(
    name = "uplink",
    footer = {"%nExample:", "  edgewise replay uplink examples/uplink/medium.json"},
    description = "Compare learned uplink scheduling at pico stations with the classic rules.",
    sortOptions = false)
final class ReplayUplinkCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin UplinkInput input;

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      split = ",",
      description =
          "olius, backpressure, max-weight, max-rate or local-only. Repeatable. Default: all.")
  List<String> policyNames = new ArrayList<>();

  @Option(
      names = "--lease",
      paramLabel = "SLOTS",
      description =
          "Lease permits for this long, as live nodes do. Default: give them afresh in each slot.")
  @Nullable Integer lease;

  @Option(names = "--no-bounds", description = "Skip the optimum, the bound and the ratios.")
  boolean noBounds;

  @Option(
      names = "--schedule",
      paramLabel = "OUT.csv",
      description = "Write each grant and its cost. Needs exactly one --policy.")
  @Nullable Path scheduleOut;

  @Mixin ResultOptions output;

  @Override
  public Integer call() throws IOException {
    List<UplinkPolicy> policies =
        Flags.policies(
            policyNames, List.of(UplinkPolicy.values()), UplinkReplay::policyNamed, scheduleOut);
    Flags.atLeast("--lease", lease, LeasedCell.SHORTEST_TERM);
    OutputFiles.checkTargets(Stream.ofNullable(scheduleOut).toList(), input.files());
    Progress progress = new ProgressLines(spec.commandLine().getErr(), System::nanoTime);
    UplinkReplay replay = new UplinkReplay(input.read(progress), input.seed(), lease, progress);
    UplinkResult result = replay.compare(policies, !noBounds);
    if (scheduleOut != null) {
      OutputFiles.write(scheduleOut, out -> replay.writeSchedule(policies.get(0), out));
    }
    output.show(result);
    return 0;
  }
}
