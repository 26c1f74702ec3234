package dev.edgewise.cli.verbs;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.ConsolidationPlan;
import dev.edgewise.api.internal.ConsolidationRun;
import dev.edgewise.api.internal.NodeApi;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "consolidate",
    footer = {"%nExamples:", "  edgewise consolidate", "  edgewise consolidate --apply"},
    description =
        "Plan which VMs to move and which hosts to put to sleep, from the hosts' reports.")
public final class ConsolidateCommand extends JsonVerb {
  private static final long POLL_MILLIS = 250;

  @Option(
      names = "--apply",
      description =
          "Carry out a fresh plan with the coordinator's commands. Needs an admin's token.")
  boolean apply;

  @Override
  int run(Terminal terminal) throws InterruptedException {
    NodeApi api = node.api();
    if (apply) {
      return follow(api, terminal);
    }
    ConsolidationPlan plan = api.read("/v1/consolidation/plan", ConsolidationPlan.class);
    show(plan, terminal, () -> lines(plan).forEach(terminal::line));
    return ExitCode.OK;
  }

  private int follow(NodeApi api, Terminal terminal) throws InterruptedException {
    ConsolidationRun run = api.post("/v1/consolidation/runs", Map.of(), ConsolidationRun.class);
    int shown = 0;
    do {
      Thread.sleep(POLL_MILLIS);
      try {
        run = api.read("/v1/consolidation/runs/" + run.id(), ConsolidationRun.class);
      } catch (EdgewiseException lost) {
        throw new EdgewiseException(
            503, "lost sight of the run " + run.id() + ": " + lost.getMessage());
      }
      List<String> lines = lines(run);
      if (!json) {
        lines.subList(shown, lines.size()).forEach(terminal::line);
      }
      shown = lines.size();
    } while (!run.done());
    if (json) {
      terminal.json(run);
    }
    if (run.failures() == 0 && run.stopped() == null) {
      return ExitCode.OK;
    }
    terminal.note(requireNonNullElse(run.stopped(), run.failures() + " of the steps failed"));
    return ExitCode.SOFTWARE;
  }

  private static List<String> lines(ConsolidationRun run) {
    List<String> lines = new ArrayList<>();
    for (ConsolidationRun.Round round : run.rounds()) {
      if (!lines.isEmpty()) {
        lines.addAll(List.of("", "Planned again, from where things are now:"));
      }
      lines.addAll(lines(round.plan()));
      for (ConsolidationRun.Outcome outcome : round.outcomes()) {
        String step = outcome.step().inWords();
        lines.add(
            outcome.failure() == null
                ? "done: " + step
                : "FAILED: " + step + ": " + outcome.failure());
      }
    }
    return lines;
  }

  private static List<String> lines(ConsolidationPlan plan) {
    List<String> lines = new ArrayList<>();
    plan.steps().forEach(step -> lines.add((lines.size() + 1) + ". " + step.inWords()));
    if (lines.isEmpty()) {
      lines.add(
          "Nothing to do. Hosts awake: %d, at an expected %.0f W."
              .formatted(plan.before().awake(), plan.before().watts()));
    } else {
      lines.add(
          String.format(
              Locale.ROOT,
              "Expected %s: %.0f W, from %.0f to %.0f. Hosts awake: %d to %d. Shortage: %.4f to %.4f hosts.",
              plan.savedWatts() < 0 ? "extra power" : "saving",
              Math.abs(plan.savedWatts()),
              plan.before().watts(),
              plan.after().watts(),
              plan.before().awake(),
              plan.after().awake(),
              plan.before().shortage(),
              plan.after().shortage()));
    }
    lines.addAll(plan.notes());
    return lines;
  }
}
