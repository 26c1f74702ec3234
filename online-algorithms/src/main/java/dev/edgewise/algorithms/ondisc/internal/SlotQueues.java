package dev.edgewise.algorithms.ondisc.internal;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.ondisc.Bid;
import dev.edgewise.algorithms.ondisc.Dispatcher;
import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.ServerQueue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * A node under a policy that binds each job to its slots for good: one {@link ServerQueue} for
 * each. A job with several cores stands in as many queues. It runs once it leads one of them,
 * unless an older job leads another.
 *
 * @param <J> the host's handle for a job, compared by {@code equals}
 */
public final class SlotQueues<J> {
  /** What the queues need to know of their jobs. */
  public interface Host<J> {
    /** Returns the work that it should have left, which is at least 1. */
    long remaining(J job);

    /** Returns whether it has started and may not be paused. */
    boolean keepsItsSlots(J job);
  }

  private record Binding(List<Integer> slots, long arrival) {}

  private final Host<J> host;
  private final List<ServerQueue<J>> queues;
  private final Map<J, Binding> bindings = new LinkedHashMap<>();
  private final Map<Integer, J> holders = new HashMap<>();
  private long arrivals;

  public SlotQueues(Policy policy, Fairness fairness, int slots, Host<J> host) {
    this.host = host;
    this.queues =
        Stream.<ServerQueue<J>>generate(() -> policy.newQueue(fairness)).limit(slots).toList();
  }

  /** Returns a slot's queue as it stands, for reading. */
  public ServerQueue<J> at(int slot, long now) {
    ServerQueue<J> queue = queues.get(slot);
    J charged = queue.current();
    queue.advanceTo(now);
    // The queue assumes that its choice ran all the time, so correct it by what really ran.
    if (charged != null) {
      queue.revise(charged, host.remaining(charged));
    }
    J holder = holders.get(slot);
    if (holder != null && !holder.equals(charged)) {
      queue.revise(holder, host.remaining(holder));
    }
    return queue;
  }

  public void add(J job, long weight, List<Integer> slots, long now) {
    slots.forEach(slot -> at(slot, now).add(job, weight, host.remaining(job)));
    bindings.put(job, new Binding(slots, arrivals++));
  }

  public void remove(J job, long now) {
    for (int slot : slotsOf(job)) {
      at(slot, now).remove(job);
      holders.remove(slot, job);
    }
    bindings.remove(job);
  }

  /** Takes note of a job's new forecast. */
  public void reprice(J job, long now) {
    slotsOf(job).forEach(slot -> at(slot, now).revise(job, host.remaining(job)));
  }

  /** Returns a view of its jobs, oldest first. */
  public Set<J> jobs() {
    return Collections.unmodifiableSet(bindings.keySet());
  }

  /** Returns none for a job that is not here. */
  public List<Integer> slotsOf(J job) {
    Binding binding = bindings.get(job);
    return binding == null ? List.of() : binding.slots();
  }

  /** Returns how long a job that may not be paused should keep the slot. */
  public long heldFor(int slot) {
    J holder = holders.get(slot);
    return holder != null && host.keepsItsSlots(holder) ? host.remaining(holder) : 0;
  }

  /** Returns the jobs that should run now, on the slots that are open. */
  public List<J> plan(long now, IntPredicate open) {
    Set<J> leaders = new LinkedHashSet<>();
    for (int slot = 0; slot < queues.size(); slot++) {
      J leader = queues.get(slot).size() == 0 ? null : at(slot, now).current();
      if (heldFor(slot) > 0) {
        leaders.add(holders.get(slot));
      } else if (leader != null) {
        leaders.add(leader);
      }
    }
    holders.clear();
    List<J> running = new ArrayList<>();
    List<J> inOrder = new ArrayList<>(leaders);
    inOrder.sort(
        Comparator.<J, Boolean>comparing(job -> !host.keepsItsSlots(job))
            .thenComparingLong(job -> requireNonNull(bindings.get(job)).arrival()));
    for (J job : inOrder) {
      if (host.keepsItsSlots(job)
          || slotsOf(job).stream()
              .allMatch(slot -> open.test(slot) && !holders.containsKey(slot))) {
        running.add(job);
        for (int slot : slotsOf(job)) {
          holders.put(slot, job);
          queues.get(slot).started(job);
        }
      }
    }
    return running;
  }

  /** Returns when the latest plan may change by itself, or {@link Long#MAX_VALUE}. */
  public long nextChangeAt() {
    long next = Long.MAX_VALUE;
    for (Map.Entry<Integer, J> held : holders.entrySet()) {
      ServerQueue<J> queue = queues.get(held.getKey());
      next = queue.size() > 1 ? Math.min(next, queue.nextChangeAt()) : next;
    }
    return next;
  }

  /** Lets a dispatcher choose the slots for a job of so many cores, from one bid for each. */
  public static List<Bid> choose(Dispatcher dispatcher, List<Bid> bids, int cpus) {
    List<Bid> left = new ArrayList<>(bids);
    List<Bid> chosen = new ArrayList<>();
    while (chosen.size() < cpus) {
      Bid best = dispatcher.choose(left);
      chosen.add(best);
      left.remove(best);
    }
    return chosen;
  }

  /** Combines the quotes of the slots that one job would take together. */
  public static Quote together(List<Bid> slots) {
    return slots.stream()
        .map(Bid::quote)
        .reduce(
            (a, b) ->
                new Quote(
                    a.weight(),
                    a.upload(),
                    Math.max(a.waiting(), b.waiting()),
                    a.run(),
                    a.download(),
                    a.delayToOthers()
                        + Math.min(Long.MAX_VALUE - a.delayToOthers(), b.delayToOthers()),
                    Math.max(a.backlog(), b.backlog()),
                    a.surcharge()))
        .orElseThrow();
  }
}
