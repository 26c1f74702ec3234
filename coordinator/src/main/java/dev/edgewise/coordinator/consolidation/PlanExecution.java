package dev.edgewise.coordinator.consolidation;

import dev.edgewise.api.internal.ConsolidationPlan;
import dev.edgewise.api.internal.ConsolidationPlan.Step;
import dev.edgewise.api.internal.ConsolidationRun;
import dev.edgewise.api.internal.ConsolidationRun.Outcome;
import dev.edgewise.api.internal.ConsolidationRun.Round;
import dev.edgewise.node.core.port.Refusals;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out a plan step by step. After a failure it drops the rest and plans again. On the node's
 * loop.
 */
final class PlanExecution {
  private static final Logger LOG = LoggerFactory.getLogger(PlanExecution.class);
  private static final int MAX_FAILURES = 3;

  final String id = UUID.randomUUID().toString();

  private final Function<ClusterSnapshot.Allowance, Future<ConsolidationPlan>> planner;
  private final Function<Step, Future<?>> steps;
  private final Executor whileOnDuty;
  private final List<Round> rounds = new ArrayList<>();
  private final Set<String> failedVms = new HashSet<>();
  private final Set<String> failedHosts = new HashSet<>();
  private int movesLeft;
  private boolean done;
  private @Nullable String stopped;

  /**
   * {@code whileOnDuty} begins each step. It must hold a step back while this node may not act as
   * the coordinator.
   */
  PlanExecution(
      Function<ClusterSnapshot.Allowance, Future<ConsolidationPlan>> planner,
      Function<Step, Future<?>> steps,
      Executor whileOnDuty,
      int maxMoves) {
    this.planner = planner;
    this.steps = steps;
    this.whileOnDuty = whileOnDuty;
    this.movesLeft = maxMoves;
  }

  ConsolidationRun progress() {
    return new ConsolidationRun(
        id,
        done,
        rounds.stream()
            .map(round -> new Round(round.plan(), List.copyOf(round.outcomes())))
            .toList(),
        stopped);
  }

  void plan() {
    planner
        .apply(new ClusterSnapshot.Allowance(movesLeft, failedVms, failedHosts))
        .onComplete(
            plan -> {
              Round round = new Round(plan, new ArrayList<>());
              rounds.add(round);
              advance(round);
            },
            failure -> stop(Refusals.of(failure).getMessage()));
  }

  private void advance(Round round) {
    if (round.outcomes().size() == round.plan().steps().size()) {
      done = true;
      return;
    }
    Step step = round.plan().steps().get(round.outcomes().size());
    whileOnDuty.execute(() -> take(round, step));
  }

  private void take(Round round, Step step) {
    steps
        .apply(step)
        .onComplete(
            taken -> {
              LOG.info("Consolidation: {}: done", step.inWords());
              movesLeft -= step.vm() == null ? 0 : 1;
              round.outcomes().add(new Outcome(step, null));
              advance(round);
            },
            failure -> failed(round, step, String.valueOf(failure.getMessage())));
  }

  private void failed(Round round, Step step, String reason) {
    LOG.warn("Consolidation: {}: {}", step.inWords(), reason);
    round.outcomes().add(new Outcome(step, reason));
    if (step.vm() == null) {
      failedHosts.add(step.host());
    } else {
      failedVms.add(step.vm());
    }
    if (rounds.size() == MAX_FAILURES) {
      stop("gave up after " + MAX_FAILURES + " failures");
    } else {
      plan();
    }
  }

  private void stop(String reason) {
    stopped = reason;
    done = true;
  }
}
