package dev.edgewise.loadtests.functions;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.loadtests.functions.CallTrace.Call;
import dev.edgewise.loadtests.functions.WarmPool.Footprint;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** A lower bound on the time in cold starts of any policy, even one that knows every call. */
final class ColdStartBound {
  /*
   * A call is warm only if an instance has held its memory since an earlier call of its function
   * ended: at least from the latest such end to its own. No two calls share that stretch of one
   * instance. So put a price on memory in each period, let each call pay the lesser of its stretch and
   * a cold start, and subtract the price of all the memory. That is a bound at any prices, and a
   * subgradient search looks for good ones.
   */

  private static final int PERIODS = 512;
  private static final int ROUNDS = 400;
  private static final long NO_EARLIER_END = -1;

  private final CallTrace trace;
  private final double memoryBytes;
  private final double periodMicros;
  private final long[] warmFromMicros;

  private ColdStartBound(CallTrace trace, long memoryBytes) {
    this.trace = trace;
    this.memoryBytes = (double) memoryBytes;
    periodMicros =
        (double) (trace.calls().stream().mapToLong(Call::endMicros).max().orElse(0) + 1) / PERIODS;
    Map<Integer, NavigableSet<Long>> ends = new HashMap<>();
    warmFromMicros = new long[trace.calls().size()];
    for (int index = 0; index < warmFromMicros.length; index++) {
      Call call = trace.calls().get(index);
      NavigableSet<Long> earlier = ends.computeIfAbsent(call.function(), unused -> new TreeSet<>());
      warmFromMicros[index] =
          requireNonNullElse(earlier.floor(call.arrivalMicros()), NO_EARLIER_END);
      earlier.headSet(warmFromMicros[index]).clear();
      earlier.add(call.endMicros());
    }
  }

  /** Any policy's cost guides the size of the search's steps. */
  static long micros(CallTrace trace, long memoryBytes, long knownCostMicros) {
    ColdStartBound bound = new ColdStartBound(trace, memoryBytes);
    double[] prices = new double[PERIODS];
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
      double[] excess = new double[PERIODS];
      double value = bound.at(prices, excess);
      best = Math.max(best, value);
      double squares = 0;
      for (int period = 0; period < PERIODS; period++) {
        squares += prices[period] > 0 || excess[period] > 0 ? excess[period] * excess[period] : 0;
      }
      if (squares == 0) {
        break;
      }
      double step = StrictMath.pow(0.985, round) * ((double) knownCostMicros - value) / squares;
      for (int period = 0; period < PERIODS; period++) {
        prices[period] = Math.max(0, prices[period] + step * excess[period]);
      }
    }
    return (long) best;
  }

  /**
   * Returns the bound at these prices, each of which is for holding one byte through a period.
   * Fills {@code excess} with the bytes that the calls would hold in each period beyond the limit.
   */
  private double at(double[] prices, double[] excess) {
    double[] before = new double[PERIODS + 1];
    for (int period = 0; period < PERIODS; period++) {
      before[period + 1] = before[period] + prices[period];
    }
    double value = -memoryBytes * before[PERIODS];
    double[] change = new double[PERIODS + 1];
    for (int index = 0; index < warmFromMicros.length; index++) {
      Call call = trace.calls().get(index);
      Footprint footprint = trace.footprintOf(call);
      double bytes = (double) footprint.memoryBytes();
      double from = (double) warmFromMicros[index] / periodMicros;
      double to = (double) call.endMicros() / periodMicros;
      double warm =
          from < 0
              ? Double.POSITIVE_INFINITY
              : bytes * (priceUpTo(to, prices, before) - priceUpTo(from, prices, before));
      value += Math.min(warm, (double) footprint.startMicros());
      if (warm < (double) footprint.startMicros()) {
        holdFrom(from, bytes, change);
        holdFrom(to, -bytes, change);
      }
    }
    double held = 0;
    for (int period = 0; period < PERIODS; period++) {
      held += change[period];
      excess[period] = held - memoryBytes;
    }
    return value;
  }

  private static double priceUpTo(double time, double[] prices, double[] before) {
    int period = periodOf(time);
    return before[period] + (time - period) * prices[period];
  }

  // The bytes count in part for the period in which they are first held, and fully for later ones.
  private static void holdFrom(double time, double bytes, double[] change) {
    int period = periodOf(time);
    change[period] += bytes * (period + 1 - time);
    change[period + 1] += bytes * (time - period);
  }

  private static int periodOf(double time) {
    return Math.min(PERIODS - 1, (int) time);
  }
}
