package dev.edgewise.learning.uplink;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalDouble;
import java.util.TreeMap;

/** Adds up a run whose length is known in advance. */
public final class Tally {
  private static final int BATCHES = 20;

  /** Student's t for 95% on both sides, with 19 degrees of freedom. */
  private static final double T_95 = 2.093;

  private static final int LEAST_BATCH_SLOTS = 50;

  private final long planned;
  private final double[] batchCosts = new double[BATCHES];
  private final NavigableMap<Long, Double> costUpTo = new TreeMap<>(Map.of(0L, 0.0));
  private long slots;
  private double cost;
  private long backlog;
  private long arrived;
  private long dropped;
  private long transmissions;
  private int mostJoint;

  /** The mean cost of the slots since the point before, up to and including this one. */
  public record Point(long slot, double cost) {}

  public Tally(long planned) {
    this.planned = planned;
  }

  public void add(List<Radio.Outcome> slot) {
    int joint = 0;
    for (Radio.Outcome outcome : slot) {
      cost += outcome.cost();
      batchCosts[(int) (slots * BATCHES / planned)] += outcome.cost();
      backlog += outcome.backlog();
      arrived += outcome.arrived();
      dropped += outcome.dropped();
      transmissions += outcome.grant().mode() == Grant.Mode.IDLE ? 0 : 1;
      joint += outcome.grant().mode() == Grant.Mode.JOINT ? 1 : 0;
    }
    mostJoint = Math.max(mostJoint, joint);
    slots++;
    // Learning is fastest at the start, so the curve's points lie a factor of ten apart.
    if (slots == Math.max(100, 10 * costUpTo.lastKey()) || slots == planned) {
      costUpTo.put(slots, cost);
    }
  }

  public double meanCost() {
    return cost / (double) slots;
  }

  /**
   * Returns half the 95% confidence interval of the mean cost, by batch means; none for a short
   * run.
   */
  public OptionalDouble margin() {
    if (slots < BATCHES * LEAST_BATCH_SLOTS) {
      return OptionalDouble.empty();
    }
    double squares = 0;
    for (int batch = 0; batch < BATCHES; batch++) {
      double off = batchCosts[batch] / (double) (startOf(batch + 1) - startOf(batch)) - meanCost();
      squares += off * off;
    }
    return OptionalDouble.of(T_95 * Math.sqrt(squares / (BATCHES - 1) / BATCHES));
  }

  /** Returns a packet's mean slots in the queues, by Little's law. */
  public double delay() {
    return (double) backlog / (double) Math.max(1, arrived - dropped);
  }

  /** Returns the transmissions in a slot, over all picos. */
  public double power() {
    return (double) transmissions / (double) slots;
  }

  /** Returns the share of packets that found their queue full. */
  public double drops() {
    return (double) dropped / (double) Math.max(1, arrived);
  }

  /** Returns the most picos that used joint detection in one slot. */
  public int mostJoint() {
    return mostJoint;
  }

  public List<Point> curve() {
    List<Point> points = new ArrayList<>();
    Map.Entry<Long, Double> before = costUpTo.firstEntry();
    for (Map.Entry<Long, Double> next : costUpTo.tailMap(0L, false).entrySet()) {
      points.add(
          new Point(
              next.getKey(),
              (next.getValue() - before.getValue()) / (double) (next.getKey() - before.getKey())));
      before = next;
    }
    return points;
  }

  private long startOf(int batch) {
    return (batch * planned + BATCHES - 1) / BATCHES;
  }
}
