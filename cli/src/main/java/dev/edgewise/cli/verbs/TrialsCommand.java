package dev.edgewise.cli.verbs;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.Goal;
import dev.edgewise.learning.advice.History;
import dev.edgewise.learning.advice.Method;
import dev.edgewise.learning.advice.Objective;
import dev.edgewise.learning.advice.Question;
import dev.edgewise.learning.advice.Run;
import dev.edgewise.learning.advice.Search;
import dev.edgewise.learning.advice.Step;
import dev.edgewise.tables.output.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/**
 * {@code edgewise advise trials}. Each trial is a job whose id follows from what it runs and where.
 */
@Command(
    name = "trials",
    description = "Run a job on a tier's machine types and counts, to find the cheapest.",
    modelTransformer = TrialsCommand.WithoutRefusedFlags.class,
    showEndOfOptionsDelimiterInUsageHelp = true,
    footer = {
      "%nExamples:",
      "  edgewise advise trials --tier regional --trials 6 --deadline 10m -- ./train.sh",
      "  edgewise advise trials --tier regional --nodes 1,2,4,8 -- python3 train.py"
    })
public final class TrialsCommand extends JsonVerb {
  static final class WithoutRefusedFlags extends RefusedFlags {
    WithoutRefusedFlags() {
      super("--tune", "--array", "--each", "--parallel", "--workers", "--gpus");
    }

    @Override
    public CommandSpec transform(CommandSpec verb) {
      return new JobOptions.CommandComesLast().transform(super.transform(verb));
    }
  }

  private record Trial(
      String type, int nodes, String job, JobState state, double seconds, double cost) {}

  private record Result(
      String method,
      String whyThisMethod,
      List<Trial> trials,
      String whyStopped,
      @Nullable String best,
      @Nullable Integer bestNodes) {}

  @Option(
      names = "--tier",
      paramLabel = "NAME",
      required = true,
      description = "Whose machine types to try.")
  String tier = "";

  @Option(
      names = "--trials",
      paramLabel = "N",
      description = "The most trial runs. Default: ${DEFAULT-VALUE}.")
  int budget = 8;

  @Option(
      names = "--nodes",
      paramLabel = "N",
      split = ",",
      description =
          "Run it as a gang, and choose among these numbers of machines too. Each has one worker, or one for every --cpus slots.")
  List<Integer> nodes = new ArrayList<>();

  @Option(
      names = "--cost-time",
      description = "Seek the least cost times run time, in place of cost.")
  boolean costTime;

  @Mixin JobOptions job;

  @Override
  int run(Terminal terminal) throws InterruptedException {
    checkFlags();
    NodeApi api = node.api();
    Goal goal =
        new Goal(
            costTime ? Objective.COST_TIME : Objective.COST,
            job.takeDeadline()
                .map(time -> Durations.toMicros(time) / 1e6)
                .orElse(Double.POSITIVE_INFINITY));
    JobSpec template = job.prepare(node::api, terminal);
    TrialChoices choices = new TrialChoices(findTier(api), template, nodes);

    String name = job.id != null ? job.id : SearchName.of(template);
    Question question =
        new Question(List.of(name), choices.candidates(), goal, History.of(List.of()), false);
    Method.Choice choice = Method.choose(question);
    Search search = choice.method().search(question, 1);
    List<Run> runs = new ArrayList<>();
    List<Trial> trials = new ArrayList<>();
    Step step = search.next(runs);
    for (; step instanceof Step.Try next && runs.size() < budget; step = search.next(runs)) {
      Configuration on = next.configuration();
      terminal.note(
          "trial %d on %s, because %s"
              .formatted(runs.size() + 1, choices.label(on), next.reason()));
      Job ended = trial(api, choices.job(name, on), terminal);
      Run run =
          new Run(
              name,
              on,
              Math.max(1, Durations.toMicros(requireNonNull(ended.runTime()))) / 1e6,
              ended.state() == JobState.SUCCEEDED,
              Map.of());
      runs.add(run);
      trials.add(
          new Trial(
              on.machine().name(),
              on.nodes(),
              ended.id(),
              ended.state(),
              run.seconds(),
              run.cost()));
    }
    Optional<Configuration> best = search.best(runs);
    Result result =
        new Result(
            choice.method().label(),
            choice.reason(),
            trials,
            step instanceof Step.Stop ? step.reason() : "the budget of trials is spent",
            best.map(each -> each.machine().name()).orElse(null),
            best.map(Configuration::nodes).orElse(null));
    show(result, terminal, () -> print(result, best.map(choices::label), terminal));
    return result.best() == null ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  private void checkFlags() {
    Flags.atLeast("--trials", budget, 1);
    if (job.tunedTier != null) {
      throw new UsageException("trials take --tier, not --tune");
    }
    if (job.array != null || !job.each.isEmpty()) {
      throw new UsageException("a trial is one job, and cannot be an array");
    }
    if (job.workers != null || job.gpus != null) {
      throw new UsageException(
          "trials take no --workers or --gpus; for a gang, give the numbers of machines with --nodes");
    }
  }

  private Spend.Tier findTier(NodeApi api) {
    return api.read("/v1/spend", Spend.class).tiers().stream()
        .filter(each -> each.name().equals(tier))
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException("there is no tier '" + tier + "'; 'edgewise spend' lists them"));
  }

  private static Job trial(NodeApi api, JobSpec job, Terminal terminal)
      throws InterruptedException {
    Job accepted = api.submit(job, terminal::note);
    terminal.noteIfWaiting(accepted);
    Job ended = api.awaitFinal(accepted);
    if (ended.runTime() == null || ended.state() == JobState.LOST) {
      throw new EdgewiseException(
          502,
          JobText.outcome(ended)
              + "; that says nothing of its machine, so start anew with another --id");
    }
    return ended;
  }

  private static void print(Result result, Optional<String> answer, Terminal terminal) {
    TextTable.of(result.trials())
        .column("TYPE", Trial::type)
        .column("STATE", trial -> trial.state().label())
        .column("SECONDS", trial -> String.format(Locale.ROOT, "%.1f", trial.seconds()))
        .column("COST", trial -> String.format(Locale.ROOT, "%.6f", trial.cost()))
        .column("JOB", Trial::job)
        .column("NODES", Trial::nodes)
        .print(terminal.out);
    terminal.line("");
    terminal.line(
        answer.map(best -> "Answer: " + best).orElse("No trial succeeded in time")
            + ". Stopped because "
            + result.whyStopped()
            + ".");
    terminal.line("Method: " + result.method() + ", because " + result.whyThisMethod() + ".");
  }
}
