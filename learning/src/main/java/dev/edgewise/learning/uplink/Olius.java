package dev.edgewise.learning.uplink;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Learns what a packet in each of a pico's queues will cost, and sends where that falls most. */
public final class Olius extends Scoring {
  /*
   * Our reconstruction of OLIUS (INFOCOM 2018) from its abstract. The value of the state after a
   * decision is taken to be a sum: a table for each user's queue, and one for the backhaul's.
   * Arrivals, channels and drain do not depend on the queues, so one report says what would have
   * happened at every queue length. Each slot therefore updates every entry, by relative value
   * iteration, and nothing needs exploring. The other queues enter a table's target only through
   * the best score that they could have had in that slot.
   *
   * A slot takes O(users * (queueLimit + backhaulLimit)). The coupled update has no proof of
   * convergence.
   */

  /** Keeps it following traffic that drifts. The step reaches this after about 190,000 slots. */
  private static final double LEAST_STEP = 0.001;

  private final double[][] userValues;
  private final double[] backhaulValues;
  private final double[][] userTargets;
  private final double[] backhaulTargets;
  private long slots;

  /** All that it has learned: each table's value at each queue length, from 0. */
  public record Tables(long slots, List<List<Double>> users, List<Double> backhaul) {}

  public Olius(Pico pico) {
    super(pico);
    userValues = new double[pico.users()][pico.queueLimit() + 1];
    userTargets = new double[pico.users()][pico.queueLimit() + 1];
    backhaulValues = new double[pico.backhaulLimit() + 1];
    backhaulTargets = new double[pico.backhaulLimit() + 1];
    reset();
  }

  /** Goes on from the {@link #tables} of a learner of the same pico. */
  public Olius(Pico pico, Tables saved) {
    this(pico);
    slots = saved.slots();
    for (int user = 0; user < pico.users(); user++) {
      Arrays.setAll(userValues[user], saved.users().get(user)::get);
    }
    Arrays.setAll(backhaulValues, saved.backhaul()::get);
  }

  /** Goes back to valuing a packet at one slot of waiting. */
  public void reset() {
    slots = 0;
    for (int user = 0; user < pico.users(); user++) {
      double weight = pico.weights().get(user);
      Arrays.setAll(userValues[user], queue -> weight * queue);
    }
    Arrays.setAll(backhaulValues, queue -> pico.costs().backhaul() * queue);
  }

  public long slots() {
    return slots;
  }

  public int parameters() {
    return pico.users() * (pico.queueLimit() + 1) + backhaulValues.length;
  }

  public Tables tables() {
    return new Tables(slots, Stream.of(userValues).map(Olius::copy).toList(), copy(backhaulValues));
  }

  @Override
  public void learn(Report report, double price) {
    int leader = -1;
    double first = 0;
    double second = 0;
    double bestLocal = 0;
    for (int user = 0; user < pico.users(); user++) {
      Report.User seen = report.users().get(user);
      bestLocal =
          Math.min(bestLocal, localScore(user, seen.queue(), Math.min(seen.queue(), seen.local())));
      double score = bestScore(user, seen, seen.queue(), report.backhaul(), price);
      second = Math.min(second, Math.max(first, score));
      if (score < first) {
        first = score;
        leader = user;
      }
    }
    for (int user = 0; user < pico.users(); user++) {
      aimUser(user, report, price, user == leader ? second : first);
    }
    aimBackhaul(report, price, bestLocal);

    double step = Math.max(LEAST_STEP, StrictMath.pow(1 + (double) slots / 10, -0.7));
    for (int user = 0; user < pico.users(); user++) {
      move(userValues[user], userTargets[user], step);
    }
    move(backhaulValues, backhaulTargets, step);
    slots++;
  }

  @Override
  double localScore(int user, int queue, int packets) {
    return pico.costs().power() + (userValues[user][queue - packets] - userValues[user][queue]);
  }

  @Override
  double jointScore(int user, int queue, int packets, int backhaul) {
    return localScore(user, queue, packets)
        + (backhaulValues[backhaul + packets] - backhaulValues[backhaul]);
  }

  private double bestScore(int user, Report.User seen, int queue, int backhaul, double price) {
    return Math.min(
        localScore(user, queue, Math.min(queue, seen.local())),
        price + jointScore(user, queue, pico.forwarded(queue, seen.joint(), backhaul), backhaul));
  }

  private void aimUser(int user, Report report, double price, double rival) {
    Report.User seen = report.users().get(user);
    double weight = pico.weights().get(user);
    for (int before = 0; before <= pico.queueLimit(); before++) {
      int queue = Math.min(pico.queueLimit(), before + seen.arrivals());
      userTargets[user][before] =
          weight * before
              + pico.costs().drop() * (before + seen.arrivals() - queue)
              + userValues[user][queue]
              + Math.min(0, bestScore(user, seen, queue, report.backhaul(), price) - rival);
    }
  }

  private void aimBackhaul(Report report, double price, double bestLocal) {
    for (int before = 0; before <= pico.backhaulLimit(); before++) {
      int backhaul = Math.max(0, before - report.drain());
      double best = bestLocal;
      for (int user = 0; user < pico.users(); user++) {
        Report.User seen = report.users().get(user);
        int packets = pico.forwarded(seen.queue(), seen.joint(), backhaul);
        best = Math.min(best, price + jointScore(user, seen.queue(), packets, backhaul));
      }
      backhaulTargets[before] = pico.costs().backhaul() * before + backhaulValues[backhaul] + best;
    }
  }

  private static void move(double[] values, double[] targets, double step) {
    for (int queue = 0; queue < values.length; queue++) {
      values[queue] += step * (targets[queue] - targets[0] - values[queue]);
    }
  }

  private static List<Double> copy(double[] values) {
    return Arrays.stream(values).boxed().toList();
  }
}
