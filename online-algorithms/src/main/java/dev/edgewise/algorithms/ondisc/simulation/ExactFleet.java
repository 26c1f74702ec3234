package dev.edgewise.algorithms.ondisc.simulation;

import dev.edgewise.algorithms.ondisc.Bid;
import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Dispatcher;
import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.SimulatedServer;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The papers' model: sizes are known, and each slot is a server of its own that quotes exactly. */
final class ExactFleet implements Fleet {
  /** One slot of a server; a cloud has one, with no queue. */
  private record Slot(int server, @Nullable SimulatedServer<Integer> queue) {}

  private final Instance instance;
  private final Speed speed;
  private final Dispatcher dispatcher;
  private final Results results;
  private final boolean nearest;
  private final List<Slot> slots = new ArrayList<>();

  ExactFleet(Instance instance, Simulation.Settings settings, Fairness fairness, Results results) {
    this.instance = instance;
    this.speed = settings.speed();
    this.dispatcher = settings.policy().newDispatcher();
    this.results = results;
    this.nearest = settings.policy() == Policy.NEAREST;
    for (int index = 0; index < instance.servers().size(); index++) {
      int number = index;
      Server server = instance.servers().get(index);
      SimulatedServer.Listener<Integer> listener =
          (job, start, end, finished) -> results.ran(new Piece(job, number, start, end), finished);
      for (int slot = 0; slot < (server.queue() ? server.slots() : 1); slot++) {
        slots.add(
            new Slot(
                index,
                server.queue()
                    ? new SimulatedServer<>(settings.policy(), fairness, listener)
                    : null));
      }
    }
  }

  @Override
  public void release(int index) {
    Job job = instance.jobs().get(index);
    long now = speed.stepsToWait(job.release());
    List<Bid> bids = new ArrayList<>(slots.size());
    for (int slot = 0; slot < slots.size(); slot++) {
      if (job.runsOn(slots.get(slot).server())) {
        bids.add(new Bid(slot, quote(job, slots.get(slot), now)));
      }
    }
    Bid winner = dispatcher.choose(bids);
    if (nearest) {
      winner = emptiestBeside(winner, bids);
    }
    results.accepted(winner.quote());
    Slot slot = slots.get(winner.server());
    Demand demand = speed.demand(job, slot.server());
    if (slot.queue() == null) {
      long start = Math.addExact(now, demand.upload());
      results.ran(
          new Piece(index, slot.server(), start, Math.addExact(start, demand.work())), true);
    } else {
      slot.queue().dispatch(index, demand);
    }
  }

  @Override
  public void runToEnd() {
    for (Slot slot : slots) {
      if (slot.queue() != null) {
        slot.queue().runToEnd();
      }
    }
  }

  private Quote quote(Job job, Slot slot, long now) {
    Demand demand = speed.demand(job, slot.server());
    if (slot.queue() == null) {
      return Quote.alone(demand);
    }
    slot.queue().runUntil(now);
    return slot.queue().quote(demand);
  }

  /**
   * Delays do not tell a server's slots apart, so {@code nearest} takes the one with the least
   * work.
   */
  private Bid emptiestBeside(Bid chosen, List<Bid> bids) {
    return bids.stream()
        .filter(bid -> slots.get(bid.server()).server() == slots.get(chosen.server()).server())
        .min(Comparator.comparingLong(bid -> bid.quote().backlog()))
        .orElseThrow();
  }
}
