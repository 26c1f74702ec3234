package dev.edgewise.cli;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.advice.Advice;
import dev.edgewise.advice.AdviceFiles;
import dev.edgewise.advice.Adviser;
import dev.edgewise.advice.ColumnMapping;
import dev.edgewise.advice.Evaluation;
import dev.edgewise.advice.EvaluationResult;
import dev.edgewise.advice.EvaluationResult.Line;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.ResultOptions;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.cli.verbs.TrialsCommand;
import dev.edgewise.learning.advice.Goal;
import dev.edgewise.learning.advice.Method;
import dev.edgewise.learning.advice.Objective;
import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.tables.input.Choices;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "advise",
    footer = {
      "%nExamples:",
      "  edgewise advise runs.csv --prices vm_types.csv --deadline 10m",
      "  edgewise advise --evaluate table.csv --prices vm_types.csv"
    },
    description = "Search for the cloud configuration on which a job costs least.",
    subcommands = TrialsCommand.class,
    sortOptions = false)
final class AdviseCommand implements Callable<Integer> {
  private static final List<Method> EVALUATED =
      Stream.of(Method.values()).filter(each -> each != Method.SMARTYARN_UNGUARDED).toList();

  @Parameters(
      paramLabel = "RUNS.csv",
      arity = "0..1",
      description = "Past runs, from which to name the next configuration to try, or the answer.")
  @Nullable Path runs;

  @Option(
      names = "--evaluate",
      paramLabel = "TABLE.csv",
      description = "Instead, score the searches on a table in which every configuration was run.")
  @Nullable Path table;

  @Option(
      names = "--prices",
      paramLabel = "FILE",
      description =
          "Columns vm_type, vcpu, memory_gib and usd_per_hour. Default: those of the runs.")
  @Nullable Path prices;

  @Option(
      names = "--price-table",
      paramLabel = "NAME",
      description = "Which of the lists in --prices to use. Default: the one that fits.")
  @Nullable String priceTable;

  @Option(
      names = "--column",
      paramLabel = "TITLE=NAME",
      description =
          "Say what a column holds, like servers=nodes; 'other' for none of ours. Repeatable.")
  List<String> columns = new ArrayList<>();

  @Option(
      names = "--objective",
      paramLabel = "NAME",
      description = "cost (default), or cost-time for cost times run time.")
  String objectiveName = Objective.COST.label();

  @Option(
      names = "--deadline",
      paramLabel = "TIME",
      description = "The longest that a run may take. With --evaluate, only 'median'.")
  @Nullable String deadline;

  @Option(
      names = "--input-size",
      paramLabel = "SIZE",
      description =
          "The input size to advise for, which need not have run. Default: the largest in the runs.")
  @Nullable String inputSize;

  @Option(
      names = {"--method", "--policy"},
      paramLabel = "NAME",
      split = ",",
      description =
          "cherrypick, scout, micky, smartyarn, random or coordinate-descent. Default: the one that suits or, with --evaluate, all.")
  List<String> methodNames = new ArrayList<>();

  @Option(
      names = "--workload",
      paramLabel = "NAME",
      description = "The workload to advise on; the others are history. Repeat it for a group.")
  List<String> workloads = new ArrayList<>();

  @Option(names = "--shared", description = "Seek one configuration for all the workloads.")
  boolean shared;

  @Option(
      names = "--recurring",
      description = "Each trial is a real run, which should meet --deadline.")
  boolean recurring;

  @Option(
      names = "--nodes",
      paramLabel = "N",
      split = ",",
      description = "The node counts to consider. Default: those in the runs.")
  List<Integer> nodes = new ArrayList<>();

  @Option(
      names = "--candidates",
      paramLabel = "FILE",
      description = "Consider only these configurations: columns vm_type and nodes.")
  @Nullable Path candidates;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The same seed gives the same bytes. Default: 1.")
  long seed = 1;

  @Option(
      names = "--seeds",
      paramLabel = "N",
      description = "With --evaluate, the searches for each workload. Default: 50.")
  int seeds = 50;

  @Mixin ResultOptions output;

  @Override
  public Integer call() throws IOException {
    if (priceTable != null && prices == null) {
      throw new UsageException("--price-table needs --prices");
    }
    ColumnMapping mapping = new ColumnMapping(columns);
    if (runs != null && table == null) {
      Advice advice = fromPastRuns(new AdviceFiles(runs, prices, priceTable, mapping));
      mapping.checkAllUsed();
      output.show(advice, advice::print, List::of);
    } else if (table != null && runs == null) {
      EvaluationResult result = evaluate(new AdviceFiles(table, prices, priceTable, mapping));
      mapping.checkAllUsed();
      output.show(result, result::print, () -> charts(result.policies()));
    } else {
      throw new UsageException(
          "give either RUNS.csv, or --evaluate TABLE.csv; 'advise trials' runs a job itself");
    }
    return 0;
  }

  private Advice fromPastRuns(AdviceFiles tables) {
    refuse("needs --evaluate", "--seeds");
    List<Method> methods = methods();
    if (methods.size() > 1) {
      throw new UsageException("advice takes one --method");
    }
    if (nodes.stream().anyMatch(count -> count < 1)) {
      throw new UsageException("--nodes must be at least 1");
    }
    if (candidates != null) {
      refuse("cannot go with --candidates", "--nodes");
    }
    if (deadline == null) {
      refuse("needs --deadline", "--recurring");
    }
    Method method = methods.isEmpty() ? null : methods.get(0);
    return new Adviser(
            tables,
            workloads,
            shared,
            nodes,
            candidates,
            inputSize,
            goal(),
            recurring,
            method,
            seed)
        .advise();
  }

  private EvaluationResult evaluate(AdviceFiles tables) {
    refuse(
        "cannot go with --evaluate",
        "--workload",
        "--shared",
        "--recurring",
        "--input-size",
        "--nodes",
        "--candidates");
    if (deadline != null && !deadline.equalsIgnoreCase("median")) {
      throw new UsageException(
          "with --evaluate, the only --deadline is 'median': each workload's median run time");
    }
    Choices.within("--seeds", seeds, 1, Evaluation.MAX_SEEDS);
    List<Method> methods = methodNames.isEmpty() ? EVALUATED : methods();
    Progress progress = output.progress();
    return new Evaluation(tables, objective(), deadline != null, seed, seeds, progress)
        .run(methods);
  }

  private static List<Chart> charts(List<Line> lines) {
    String success = "Share of searches within 10% of the optimum";
    return List.of(
        Chart.bars(success, lines, Line::name, Line::within10, null, Chart.Better.HIGHER),
        Chart.bars("Mean trials", lines, Line::name, Line::trials, null, Chart.Better.LOWER));
  }

  private Goal goal() {
    Objective objective = objective();
    Goal timed =
        Flags.parsed(
            "--deadline",
            deadline,
            text -> new Goal(objective, Durations.toMicros(Durations.parse(text)) / 1e6));
    return requireNonNullElse(timed, new Goal(objective));
  }

  private Objective objective() {
    return Choices.named("objective", objectiveName, List.of(Objective.values()), Objective::label);
  }

  private List<Method> methods() {
    return methodNames.stream()
        .map(name -> Choices.named("method", name, EVALUATED, Method::label))
        .distinct()
        .toList();
  }

  private void refuse(String why, String... flags) {
    for (String flag : flags) {
      if (output.command().getParseResult().hasMatchedOption(flag)) {
        throw new UsageException(flag + " " + why);
      }
    }
  }
}
