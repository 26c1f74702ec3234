package dev.edgewise.algorithms.ondisc.simulation;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.internal.JobLoad;
import dev.edgewise.algorithms.ondisc.internal.NodeQueue;
import dev.edgewise.algorithms.ondisc.internal.NodeSummary;
import dev.edgewise.algorithms.ondisc.internal.Observation;
import dev.edgewise.algorithms.ondisc.internal.Request;
import dev.edgewise.algorithms.ondisc.internal.Resources;
import dev.edgewise.algorithms.ondisc.model.Server;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A server whose slots share a {@link NodeQueue}. */
final class SharedNode extends SimulatedNode implements NodeQueue.Host<SimulatedNode.Run> {
  private static final Resources UNLIMITED =
      new Resources(Server.MAX_SLOTS, 0, 0, Integer.MAX_VALUE / 2);

  private final int slots;
  private final NodeQueue<Run> queue;

  private @Nullable NodeSummary summary;
  private long summaryAt;

  SharedNode(int index, int slots, Fairness fairness, Parts parts, Runnable changed) {
    super(index, parts, changed);
    this.slots = slots;
    this.queue = new NodeQueue<>(slots, fairness, knowledge.model(), this);
    knowledge.onLearned(queue::learned);
  }

  @Override
  Offer quote(Request request, Demand demand) {
    return new Offer(summary().quote(load(request), demand.upload(), demand.download()), List.of());
  }

  @Override
  void expect(Run run) {
    queue.expect(run, run.request);
    summary = null;
  }

  /** Takes back {@link #expect}. */
  void forget(Run run) {
    queue.remove(run, events.now());
    summary = null;
  }

  @Override
  void enqueue(Run run) {
    forget(run);
    queue.add(run, run.request, events.now());
  }

  @Override
  void ended(Run run) {
    queue.remove(run, events.now());
    observeEnd(run);
  }

  @Override
  List<Run> plan() {
    summary = null;
    return queue.plan(events.now(), slots, UNLIMITED);
  }

  @Override
  long nextChangeAt() {
    return queue.nextChangeAt();
  }

  /** Returns the first few jobs that could move. */
  List<Run> waiting(int limit) {
    return queue.nextToStart(limit).stream().filter(run -> !run.withdrawing).toList();
  }

  /** Returns what a waiting job adds to the cost here, once these others have left. */
  long stayCost(Run run, long download, Collection<Run> leaving) {
    NodeSummary without = summary().minus(load(run.request));
    for (Run other : leaving) {
      without = without.minus(load(other.request));
    }
    return without.quote(load(run.request), 0, download).cost();
  }

  /** Lets go of a job, unless it has started. */
  boolean giveBack(Run run) {
    step();
    if (!queue.contains(run) || hasStarted(run)) {
      return false;
    }
    queue.remove(run, events.now());
    step();
    return true;
  }

  boolean hasIdleCore() {
    return summary().hasIdleCore();
  }

  @Override
  public boolean hasStarted(Run run) {
    return ran(run) > 0;
  }

  @Override
  public long turn() {
    return knowledge.turn();
  }

  @Override
  public double share(String tenant) {
    return 1;
  }

  @Override
  public void observed(Run run, Observation observation) {
    run.observedAge = observation.to();
    knowledge.observe(observation);
  }

  private JobLoad load(Request request) {
    return knowledge.model().load(request, 1);
  }

  private NodeSummary summary() {
    if (summary == null || summaryAt != events.now()) {
      summary = queue.summary();
      summaryAt = events.now();
    }
    return summary;
  }
}
