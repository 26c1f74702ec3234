package dev.edgewise.algorithms.ondisc.simulation;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.ondisc.Bid;
import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Dispatcher;
import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.QueueSummary;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.ServerQueue;
import dev.edgewise.algorithms.ondisc.internal.Request;
import dev.edgewise.algorithms.ondisc.internal.SlotQueues;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A server that binds each job to its slots, and orders them by one forecast each. The forecast
 * comes from the same learned distributions as the ranks of {@code ondisc-plus}, and is made anew
 * when a job outlasts it.
 */
final class SlottedNode extends SimulatedNode implements SlotQueues.Host<SimulatedNode.Run> {

  private final int slots;

  private final Dispatcher amongSlots;
  private final SlotQueues<Run> queues;
  private final Set<Run> coming = new LinkedHashSet<>();

  /** How long each job is expected to run in all. */
  private final Map<Run, Long> forecasts = new HashMap<>();

  SlottedNode(int index, int slots, Policy policy, Fairness fairness, Parts parts) {
    super(index, parts, () -> {});
    this.slots = slots;

    this.amongSlots = (policy == Policy.ONDISC ? policy : Policy.LEAST_LOADED).newDispatcher();
    this.queues = new SlotQueues<>(policy, fairness, slots, this);
  }

  @Override
  Offer quote(Request request, Demand demand) {
    List<Bid> bids = new ArrayList<>();
    for (int slot = 0; slot < slots; slot++) {
      bids.add(new Bid(slot, quote(slot, demand)));
    }
    List<Bid> chosen = SlotQueues.choose(amongSlots, bids, request.needs().cpus());
    return new Offer(SlotQueues.together(chosen), chosen.stream().map(Bid::server).toList());
  }

  @Override
  void expect(Run run) {
    coming.add(run);
    forecasts.put(run, knowledge.model().expectedLeft(run.request, 0));
  }

  @Override
  void enqueue(Run run) {
    coming.remove(run);
    queues.add(run, run.request.weight(), run.slots, events.now());
  }

  @Override
  void ended(Run run) {
    queues.remove(run, events.now());
    forecasts.remove(run);
    observeEnd(run);
  }

  @Override
  List<Run> plan() {
    return queues.plan(events.now(), slot -> true);
  }

  @Override
  long nextChangeAt() {
    return queues.nextChangeAt();
  }

  @Override
  public long remaining(Run run) {
    long ran = ran(run);
    long total = requireNonNull(forecasts.get(run));
    if (ran >= total) {
      total = ran + knowledge.model().expectedLeft(run.request, ran);
      forecasts.put(run, total);
    }
    return total - ran;
  }

  @Override
  public boolean keepsItsSlots(Run run) {
    return false;
  }

  private Quote quote(int slot, Demand demand) {
    ServerQueue<Run> queue = queues.at(slot, events.now());
    List<Run> onTheirWay = coming.stream().filter(run -> run.slots.contains(slot)).toList();
    if (onTheirWay.isEmpty()) {
      return queue.quote(demand);
    }
    QueueSummary summary = queue.summary();
    for (Run run : onTheirWay) {
      summary = summary.plus(run.request.weight(), remaining(run));
    }
    return summary.quote(demand);
  }
}
