package dev.edgewise.cli;

import dev.edgewise.learning.colocation.Rule;
import dev.edgewise.loadtests.colocation.Cluster;
import dev.edgewise.loadtests.colocation.ColocationReplay;
import dev.edgewise.loadtests.colocation.Profiles;
import dev.edgewise.tables.input.Choices;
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
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code edgewise replay colocation}. */
@Command(
    name = "colocation",
    footer = {"%nExample:", "  edgewise replay colocation examples/colocation/profiles.csv"},
    description = "Compare Mary, Hugo and Hugo* with FIFO on job profiles.",
    sortOptions = false)
final class ReplayColocationCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(
      paramLabel = "FILE",
      description =
          "CSV with name, duration_s, cpu and disk; optionally iowait, memory, network and count.")
  Path file = Path.of("");

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      split = ",",
      description = "mary, hugo, hugo-star or fifo. Repeatable. Default: all.")
  List<String> policyNames = new ArrayList<>();

  @Option(names = "--nodes", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  int nodes = 4;

  @Option(
      names = "--slots",
      paramLabel = "N",
      description = "Jobs on each node. Default: ${DEFAULT-VALUE}.")
  int slots = 2;

  @Option(names = "--limit", paramLabel = "N", description = "Use the first N jobs.")
  int limit = Integer.MAX_VALUE;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The same seed gives the same bytes. Default: 1.")
  long seed = 1;

  @Option(names = "--format", paramLabel = "NAME", description = "csv, the only one.")
  String format = "csv";

  @Option(
      names = "--schedule",
      paramLabel = "OUT.csv",
      description = "Write when and where each job ran. Needs exactly one --policy.")
  @Nullable Path scheduleOut;

  @Mixin ResultOptions output;

  @Override
  public Integer call() throws IOException {
    List<Rule> all = List.of(Rule.values());
    List<Rule> rules =
        Flags.policies(
            policyNames, all, name -> Choices.named("policy", name, all, Rule::label), scheduleOut);
    Flags.atLeast("--limit", limit, 1);
    Choices.named("format", format, List.of("csv"), name -> name);
    OutputFiles.checkTargets(Stream.ofNullable(scheduleOut).toList(), List.of(file));
    ColocationReplay replay =
        new ColocationReplay(Profiles.read(file, limit, seed), new Cluster(nodes, slots), seed);
    ColocationReplay.Result result = replay.compare(rules);
    if (scheduleOut != null) {
      OutputFiles.write(scheduleOut, out -> replay.writeSchedule(rules.get(0), out));
    }
    output.show(result);
    return 0;
  }
}
