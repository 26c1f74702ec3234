package dev.edgewise.node.core.worker;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.internal.JobLoad;
import dev.edgewise.algorithms.ondisc.internal.NodeSummary;
import dev.edgewise.node.core.peers.NodeQuotes;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.run.Assignment;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.ToLongFunction;

/** The jobs on a worker that have not started and could move, with what it costs to keep each. */
public final class WaitingWork {
  /** A job that has only just come is most likely about to start. */
  private static final long SETTLE_MICROS = 10_000;

  /** How long a home is given to act on a proposal, before the job is looked at again. */
  private static final long PROPOSAL_MICROS = 1_000_000;

  /** Beyond the next jobs, so many of the others are looked at in each round, in rotation. */
  private static final int IN_ROTATION = 16;

  /** After so many jobs that should stay, the rest of a list is left for the next round. */
  private static final int MAX_REFUSALS = 4;

  private static final int MAX_PROPOSALS = 32;

  /** Decides about one job. */
  public interface Proposer {
    /** Returns whether it has asked the job's home to move it. */
    boolean propose(Assignment job, long waitCost);
  }

  private final Loop loop;
  private final Slots slots;
  private final ToLongFunction<Attempt> untilReady;
  private final LocalNodeView view;
  private final Set<Attempt> rotation = new LinkedHashSet<>();

  /**
   * The function says how long a job should still wait for its inputs, or a call for an instance.
   */
  WaitingWork(Loop loop, Slots slots, ToLongFunction<Attempt> untilReady, LocalNodeView view) {
    this.loop = loop;
    this.slots = slots;
    this.untilReady = untilReady;
    this.view = view;
  }

  public boolean isEmpty() {
    return rotation.isEmpty();
  }

  /**
   * Shows the proposer the jobs that would start next, and then some of the rest. Those include the
   * jobs that wait for inputs, and any behind jobs that no other node can take.
   */
  public void review(Proposer proposer) {
    NodeSummary queue = view.queue().orElse(null);
    if (queue == null) {
      return;
    }
    Round round = new Round(queue, proposer);
    int refusals = 0;
    for (Attempt job : slots.queue().nextToStart(MAX_PROPOSALS)) {
      if (refusals < MAX_REFUSALS && isDue(job) && !round.consider(job)) {
        refusals++;
      }
    }
    for (Attempt job : rotation.stream().limit(IN_ROTATION).toList()) {
      rotation.remove(job);
      rotation.add(job);
      if (isDue(job)) {
        round.consider(job);
      }
    }
  }

  void add(Attempt job) {
    rotation.add(job);
  }

  void remove(Attempt job) {
    rotation.remove(job);
  }

  private boolean isDue(Attempt job) {
    long now = loop.nowMicros();
    return now - job.since >= SETTLE_MICROS
        && (job.proposedAt == 0 || now - job.proposedAt >= PROPOSAL_MICROS);
  }

  /** Counts the jobs that it has proposed as gone. */
  private final class Round {
    private final Proposer proposer;
    private final Set<Attempt> seen = new HashSet<>();
    private NodeSummary queue;
    private int proposals;

    Round(NodeSummary queue, Proposer proposer) {
      this.queue = queue;
      this.proposer = proposer;
    }

    boolean consider(Attempt job) {
      if (proposals >= MAX_PROPOSALS || !seen.add(job)) {
        return false;
      }
      JobLoad load = slots.sizes().load(job.request);
      NodeSummary without = queue.minus(load);
      Quote stay =
          NodeQuotes.shared(
              view, without, job.spec, load, new Demand(load.weight(), load.work(), 0, 0));
      long wait = stay.waiting() + untilReady.applyAsLong(job);
      if (!proposer.propose(
          job.assignment(),
          Math.round((double) load.weight() * (double) wait + (double) stay.delayToOthers()))) {
        return false;
      }
      job.proposedAt = loop.nowMicros();
      queue = without;
      proposals++;
      return true;
    }
  }
}
