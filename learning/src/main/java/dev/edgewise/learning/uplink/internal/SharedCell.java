package dev.edgewise.learning.uplink.internal;

import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Lessee;
import dev.edgewise.learning.uplink.Lessor;
import dev.edgewise.learning.uplink.Pico;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * Decides for one controller's picos, which share its leased permits afresh in each slot. Picos
 * that can wait pool them with other groups' at the owner, for as long as that answers in time.
 * Times are on one monotonic clock, in the unit of the lessee's term.
 */
public final class SharedCell {
  /*
   * Picos that are not in a report count with their latest advantages, so one that reports alone
   * leaves a permit to those that are likely to need it more. A permit is in use until its pico
   * reports again, since nothing else says that the slot is over.
   */

  /** A stake must be settled within the margin that {@link Lessor#lifetime} leaves. */
  private static final int LEAST_WAITS_PER_TERM = 20;

  private static final Comparator<Station> BY_ADVANTAGE =
      Comparator.comparingDouble((Station station) -> -station.offer.advantage())
          .thenComparingInt(station -> station.position);

  private final Lessee lessee;
  private final LeasedPermits permits;
  private final Consumer<Stake> owner;
  private final Timers timers;
  private final List<Station> ranked = new ArrayList<>();

  /** The owner's answers go to {@link #take}, also from inside the call. */
  public SharedCell(Lessee lessee, Consumer<Stake> owner, Timers timers) {
    this.lessee = lessee;
    this.owner = owner;
    this.timers = timers;
    permits = new LeasedPermits(lessee);
  }

  /** Answers now, or within the slot's time. The reports must pass {@link Pico#check}. */
  public void decide(Slot slot, long now) {
    rank(slot, now);
    Staking staking = slot.first().staking;
    if (slot.within() == 0 || staking.awaitsProbe(now)) {
      decideUnderLease(slot, now);
      return;
    }
    long within = Math.min(slot.within(), lessee.term() / LEAST_WAITS_PER_TERM);
    // The rest is for the grants' way back to the stations.
    long wait = within * 3 / 4;
    long sequence = staking.begin(now + wait);
    if (staking.isWorthwhile()) {
      int staked = stake(slot, now);
      staking.cancelTimer = timers.after(wait, () -> finish(slot, Allotment.NONE));
      owner.accept(
          new Stake(staking.id, sequence, slot.number(), within / 2, staked, advantages(slot)));
    } else {
      decideUnderLease(slot, now);
      owner.accept(new Stake(staking.id, sequence, slot.number(), 0, 0, List.of()));
    }
  }

  /** Takes shares in any order, and with repeats. */
  public void take(Share share, long now) {
    for (Station station : ranked) {
      if (station.staking.hear(share, now)) {
        Slot open = station.open;
        if (open != null && open.first() == station) {
          finish(open, share.allotment());
        }
        return;
      }
    }
  }

  private void rank(Slot slot, long now) {
    for (int position = 0; position < slot.stations().size(); position++) {
      Station station = slot.stations().get(position);
      if (station.replaced != null) {
        retire(station.replaced);
        station.replaced = null;
      }
      if (station.open != null) {
        finish(station.open, Allotment.NONE);
      }
      station.open = slot;
      station.position = position;
      station.offer = station.controller.offer(slot.reports().get(position));
      station.reports++;
      station.heardAt = now;
      station.isPooled = false;
      if (!station.isRanked) {
        station.isRanked = ranked.add(station);
      }
    }
    for (int at = ranked.size() - 1; at >= 0; at--) {
      if (now - ranked.get(at).heardAt > lessee.term()) {
        ranked.remove(at).isRanked = false;
      }
    }
    ranked.sort(BY_ADVANTAGE);
    int rank = 0;
    for (Station station : ranked) {
      if (isIn(slot, station)) {
        station.rankInGroup = rank++;
      }
    }
  }

  /** Or it would keep its permit, and its place among the advantages, for a whole term. */
  private void retire(Station station) {
    if (station.open != null) {
      finish(station.open, Allotment.NONE);
    }
    station.reports++;
    ranked.remove(station);
  }

  private void decideUnderLease(Slot slot, long now) {
    int held = Math.min(lessee.permitsHeld(now), ranked.size());
    int free = permits.free(now);
    int allowed = 0;
    for (int rank = 0; rank < held && allowed < free; rank++) {
      Station station = ranked.get(rank);
      if (isIn(slot, station)) {
        allowed++;
        permits.take(station.offer.with().mode() == Grant.Mode.JOINT ? 1 : 0, station, now);
      }
    }
    permits.claim(ranked, now);
    finish(
        slot,
        free == 0
            ? Allotment.NONE
            : new Allotment(allowed, advantageAt(held - 1), advantageAt(held)));
  }

  /** Takes the free permits, but for those that picos outside the pool are likely to need. */
  private int stake(Slot slot, long now) {
    slot.stations().forEach(station -> station.isPooled = true);
    int held = lessee.permitsHeld(now);
    int spare = held;
    for (int rank = 0; rank < Math.min(held, ranked.size()); rank++) {
      spare -= ranked.get(rank).isPooled ? 0 : 1;
    }
    int staked = Math.min(spare, permits.free(now));
    permits.take(staked, slot.first(), now);
    permits.claim(ranked, now);
    return staked;
  }

  private static List<Double> advantages(Slot slot) {
    Double[] advantages = new Double[slot.stations().size()];
    slot.stations().forEach(station -> advantages[station.rankInGroup] = station.offer.advantage());
    return List.of(advantages);
  }

  /** It learns after it has answered, so that the stations do not wait for that. */
  private static void finish(Slot slot, Allotment allotment) {
    slot.first().staking.cancelTimer.run();
    List<Grant> grants = new ArrayList<>(slot.stations().size());
    for (Station station : slot.stations()) {
      station.open = null;
      grants.add(station.offer.grant(station.rankInGroup < allotment.permits()));
    }
    slot.answer().accept(grants);
    for (Station station : slot.stations()) {
      boolean permitted = station.rankInGroup < allotment.permits();
      station.controller.learn(
          slot.reports().get(station.position),
          permitted ? allotment.highestOut() : allotment.lowestIn());
    }
    ShadowQueues.play(slot, allotment.permits());
  }

  private double advantageAt(int rank) {
    return rank < ranked.size() ? ranked.get(rank).offer.advantage() : 0;
  }

  @SuppressWarnings("ReferenceEquality") // Two slots with equal reports are still two.
  private static boolean isIn(Slot slot, Station station) {
    return station.open == slot;
  }
}
