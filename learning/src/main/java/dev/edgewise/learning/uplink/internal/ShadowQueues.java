package dev.edgewise.learning.uplink.internal;

import dev.edgewise.learning.uplink.Controller;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.Offer;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Report;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;

/**
 * A pico's queues as they would be under one controller. Arrivals, channels and drain do not depend
 * on decisions, so real reports can be played under several, which then meet the same traffic.
 */
public final class ShadowQueues {
  private static final int BLOCK_SLOTS = 256;

  /** One block in so many is played, to keep a slot cheap. */
  private static final int BLOCKS_PER_SAMPLE = 4;

  private static final int LEAST_SLOTS = 1_000;
  private static final int SLOTS_REMEMBERED = 20_000;

  private final Pico pico;
  private final Controller controller;
  private final int[] queues;
  private int backhaul;
  private long dropped;
  private Offer offer = new Offer(Grant.IDLE, Grant.IDLE, 0);
  private long slots;
  private double meanCost;

  /** The controller is only asked for offers, and learns nothing from them. */
  public ShadowQueues(Pico pico, Controller controller) {
    this.pico = pico;
    this.controller = controller;
    queues = new int[pico.users()];
  }

  /** Returns the mean cost of the recent slots, once there are enough to go by. */
  public OptionalDouble meanCost() {
    return slots < LEAST_SLOTS ? OptionalDouble.empty() : OptionalDouble.of(meanCost);
  }

  public void reset() {
    slots = 0;
  }

  /** Under each controller, the group's picos compete for as many permits as they really had. */
  static void play(Slot slot, int permits) {
    if (slot.first().reports / BLOCK_SLOTS % BLOCKS_PER_SAMPLE != 0) {
      return;
    }
    for (int kind = 0; kind < slot.first().shadows.size(); kind++) {
      List<ShadowQueues> group = new ArrayList<>(slot.stations().size());
      for (Station station : slot.stations()) {
        ShadowQueues shadow = station.shadows.get(kind);
        shadow.observe(slot.reports().get(station.position));
        group.add(shadow);
      }
      group.sort(Comparator.comparingDouble(shadow -> -shadow.offer.advantage()));
      for (int rank = 0; rank < group.size(); rank++) {
        group.get(rank).serve(rank < permits);
      }
    }
  }

  private void observe(Report real) {
    List<Report.User> users = new ArrayList<>(queues.length);
    dropped = 0;
    for (int user = 0; user < queues.length; user++) {
      Report.User seen = real.users().get(user);
      int offered = queues[user] + seen.arrivals();
      queues[user] = Math.min(offered, pico.queueLimit());
      dropped += offered - queues[user];
      users.add(new Report.User(queues[user], seen.arrivals(), seen.local(), seen.joint()));
    }
    backhaul = Math.max(0, backhaul - real.drain());
    offer = controller.offer(new Report(users, backhaul, real.drain()));
  }

  private void serve(boolean permitted) {
    Grant grant = offer.grant(permitted);
    queues[grant.user()] -= grant.packets();
    backhaul += grant.mode() == Grant.Mode.JOINT ? grant.packets() : 0;
    double cost =
        pico.costs().backhaul() * backhaul
            + pico.costs().drop() * (double) dropped
            + (grant.mode() == Grant.Mode.IDLE ? 0 : pico.costs().power());
    for (int user = 0; user < queues.length; user++) {
      cost += pico.weights().get(user) * queues[user];
    }
    meanCost += (cost - meanCost) / (double) Math.min(++slots, SLOTS_REMEMBERED);
  }
}
