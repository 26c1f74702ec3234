package dev.edgewise.learning.uplink;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Decides for picos under leased permits, without waiting for anyone. Times are on one monotonic
 * clock, in the unit of the owner's term.
 */
public final class Lessee {
  private static final int ROUNDS_PER_TERM = 4;

  private final String name;
  private final Map<String, PicoDemand> demands = new TreeMap<>();
  private final Set<String> held = new HashSet<>();
  private final Set<String> withdrawn = new HashSet<>();
  private long term;
  private long heldUntil = Long.MIN_VALUE;
  private long sequence;
  private long acknowledged;

  private static final class PicoDemand {
    double sum;
    long slots;
    double advantage;
    long heardAt;
    boolean inUse;
  }

  /** The term is a guess, until the first lease gives the owner's. */
  public Lessee(String name, long term) {
    this.name = name;
    this.term = term;
  }

  /** Decides one slot of one pico, and lets its controller learn. */
  public Grant decide(String pico, Controller controller, Report report, long now) {
    boolean permitted = holds(pico, now);
    Offer offer = controller.offer(report);
    Grant grant = offer.grant(permitted);
    controller.learn(report, permitted ? 0 : Double.POSITIVE_INFINITY);
    claim(pico, offer.advantage(), grant.mode() == Grant.Mode.JOINT, now);
    return grant;
  }

  /** Returns whether the permit of that name may be used in a slot that begins now. */
  public boolean holds(String pico, long now) {
    return now < heldUntil && held.contains(pico);
  }

  /**
   * Notes what the permit of that name was worth in a slot, for a caller that decides by itself.
   */
  public void claim(String pico, double advantage, boolean inUse, long now) {
    PicoDemand demand = demands.computeIfAbsent(pico, unknown -> new PicoDemand());
    demand.sum += advantage;
    demand.slots++;
    demand.heardAt = now;
    demand.inUse = inUse;
  }

  /** Returns how long a lease lasts. */
  public long term() {
    return term;
  }

  /** Returns the time between calls to {@link #bid}. A permit outlives two lost rounds. */
  public long round() {
    return Math.max(1, term / ROUNDS_PER_TERM);
  }

  /** Ends a round, and claims each pico's mean advantage in it. Silent picos are forgotten. */
  public Bid bid(long now) {
    demands.values().removeIf(demand -> now - demand.heardAt > term);
    for (PicoDemand demand : demands.values()) {
      if (demand.slots > 0) {
        demand.advantage = demand.sum / (double) demand.slots;
        demand.sum = 0;
        demand.slots = 0;
      }
    }
    return restate(now);
  }

  /** Returns whether a {@link #restate} would now free a permit that the owner has withdrawn. */
  public boolean canHandBack() {
    return !withdrawn.isEmpty() && !withdrawn.stream().allMatch(this::isInUse);
  }

  /** Bids again within a round, with the same advantages. */
  public Bid restate(long now) {
    withdrawn.removeIf(pico -> !isInUse(pico));
    List<Bid.Claim> claims = new ArrayList<>();
    demands.forEach(
        (pico, demand) -> claims.add(new Bid.Claim(pico, demand.advantage, demand.inUse)));
    return new Bid(name, ++sequence, now, acknowledged, List.copyOf(claims));
  }

  /** Takes leases in any order, with repeats, and with those of other lessees. */
  public void take(Lease lease) {
    if (!lease.bidder().equals(name) || lease.sequence() < acknowledged) {
      return;
    }
    long until = lease.sentAt() + lease.term();
    if (lease.sequence() > acknowledged) {
      withdrawn.addAll(held);
      held.clear();
      heldUntil = until;
    }
    // A second answer to one bid can only add permits.
    held.addAll(lease.picos());
    withdrawn.removeAll(held);
    heldUntil = Math.min(heldUntil, until);
    acknowledged = lease.sequence();
    term = lease.term();
  }

  public int permitsHeld(long now) {
    return now < heldUntil ? held.size() : 0;
  }

  private boolean isInUse(String pico) {
    PicoDemand demand = demands.get(pico);
    return demand != null && demand.inUse;
  }
}
