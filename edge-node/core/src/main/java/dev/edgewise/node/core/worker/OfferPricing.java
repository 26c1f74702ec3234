package dev.edgewise.node.core.worker;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.internal.NodeSummary;
import dev.edgewise.node.core.peers.NodeQuotes;
import dev.edgewise.node.model.run.Staging;
import java.util.Optional;
import java.util.stream.IntStream;

/** Prices an offer as its home did, but on the worker's true queue and without the way there. */
final class OfferPricing {
  private final LocalNodeView view;
  private final Slots slots;
  private final InputStaging staging;
  private final FunctionCalls calls;

  OfferPricing(LocalNodeView view, Slots slots, InputStaging staging, FunctionCalls calls) {
    this.view = view;
    this.slots = slots;
    this.staging = staging;
    this.calls = calls;
  }

  /**
   * Returns what the job would add to the weighted response time here. Where slots have queues of
   * their own, it first gives the job this node's forecast.
   */
  long costOf(Attempt job) {
    Optional<NodeSummary> queue = view.queue();
    if (queue.isPresent()) {
      return NodeQuotes.shared(
              view, queue.get(), job.spec, slots.sizes().load(job.request), demandOf(job))
          .cost();
    }
    slots.runTimes().workMicros(job.basis).ifPresent(job::forecast);
    Demand demand = demandOf(job);
    // A wide job costs as much as the dearest of the slots that it would take.
    return IntStream.range(0, view.profile().slots())
        .mapToLong(slot -> NodeQuotes.ofSlot(view, slot, job.spec, demand).cost())
        .sorted()
        .skip(job.needs.cpus() - 1L)
        .findFirst()
        .orElseThrow();
  }

  private Demand demandOf(Attempt job) {
    long stagingMicros =
        Staging.isNeeded(job.spec)
            ? view.awaitingInputsMicros() + staging.transferMicros(job.assignment())
            : 0;
    return new Demand(
        job.spec.weight(), job.remainingMicros(), calls.coldMicros(job) + stagingMicros, 0);
  }
}
