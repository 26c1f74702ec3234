package dev.edgewise.cli.replay;

import dev.edgewise.cli.replay.ReplaySubcommand.FormatOption;
import dev.edgewise.cli.replay.ReplaySubcommand.LimitOption;
import dev.edgewise.cli.replay.ReplaySubcommand.SeedOption;
import dev.edgewise.learning.colocation.Rule;
import dev.edgewise.loadtests.colocation.ColocationCluster;
import dev.edgewise.loadtests.colocation.ColocationReplay;
import dev.edgewise.loadtests.colocation.Profile;
import dev.edgewise.loadtests.colocation.Profiles;
import dev.edgewise.loadtests.report.Reportable;
import dev.edgewise.tables.input.Progress;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "colocation",
    footer = {"%nExample:", "  edgewise replay colocation examples/colocation/profiles.csv"},
    description = "Compare Mary, Hugo and Hugo* with FIFO on job profiles.",
    sortOptions = false)
final class ReplayColocationCommand extends ReplaySubcommand {
  @Parameters(
      paramLabel = "FILE",
      description =
          "CSV with name, duration_s, cpu and disk; optionally iowait, memory, network and count.")
  Path file = Path.of("");

  @Mixin PolicyOption policy;

  @Option(names = "--nodes", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  int nodes = 4;

  @Option(
      names = "--slots",
      paramLabel = "N",
      description = "Jobs on each node. Default: ${DEFAULT-VALUE}.")
  int slots = 2;

  @Mixin LimitOption limit;
  @Mixin SeedOption seed = new SeedOption(1);
  @Mixin FormatOption format;

  @Override
  Reportable replay(Progress progress) {
    List<Rule> policies = policies(policy, Rule.values(), Rule::label);
    limit.checkAtLeast(1);
    format.checkIs("csv");
    checkSchedule(List.of(file));
    List<Profile> jobs = Profiles.read(file, limit.value(), seed.value);
    ColocationReplay replay =
        new ColocationReplay(jobs, new ColocationCluster(nodes, slots), seed.value);
    Reportable result = replay.compare(policies);
    writeIfAsked(scheduleOut, out -> replay.writeSchedule(policies.get(0), out));
    return result;
  }
}
