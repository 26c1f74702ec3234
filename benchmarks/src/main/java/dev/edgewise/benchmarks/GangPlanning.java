package dev.edgewise.benchmarks;

import dev.edgewise.algorithms.spin.Decision;
import dev.edgewise.algorithms.spin.DeviceSet;
import dev.edgewise.algorithms.spin.GangPolicy;
import dev.edgewise.algorithms.spin.GangScheduler;
import dev.edgewise.algorithms.spin.GangSettings;
import dev.edgewise.algorithms.spin.Slowdowns;
import dev.edgewise.algorithms.spin.Topology;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Times a planning decision on 100 and on 1,000 devices. */
public final class GangPlanning {
  private static final int NODE_DEVICES = 4;
  private static final int SITE_NODES = 25;
  private static final int[] WIDTHS = {1, 8, 4, 2, 16, 1, 8, 4, 1, 8};

  /** Fewer than ten gangs need, so that the portfolio has to solve and rehearse. */
  private static final int IDLE_WHEN_BUSY = 16;

  public static void main(String[] args) {
    System.out.println("policy          cluster   gangs  ms on 100  ms on 1,000  factor");
    compare(GangPolicy.SPIN, false, 10, 41);
    compare(GangPolicy.SPIN, true, 10, 41);
    compare(GangPolicy.SPIN_PORTFOLIO, false, 10, 41);
    compare(GangPolicy.SPIN_PORTFOLIO, true, 10, 41);
    compare(GangPolicy.SPIN_PORTFOLIO, false, 10_000, 5);
    compare(GangPolicy.SPIN_PORTFOLIO, true, 10_000, 5);
  }

  /** The median round, after as many to warm up. The sizes take turns, to meet the same noise. */
  private static void compare(GangPolicy policy, boolean busy, int gangs, int rounds) {
    double[] small = new double[rounds];
    double[] large = new double[rounds];
    for (int round = 0; round < 2 * rounds; round++) {
      small[round % rounds] = millis(policy, 100, busy, gangs, round);
      large[round % rounds] = millis(policy, 1_000, busy, gangs, round);
    }
    Arrays.sort(small);
    Arrays.sort(large);
    System.out.printf(
        "%-14s  %-7s  %,6d  %9.2f  %11.2f  %6.2f%n",
        policy.label(),
        busy ? "busy" : "idle",
        gangs,
        small[rounds / 2],
        large[rounds / 2],
        large[rounds / 2] / small[rounds / 2]);
  }

  /** One decision: making placements, solving, rounding and rehearsing. */
  private static double millis(GangPolicy policy, int devices, boolean busy, int gangs, int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Topology topology =
        new Topology(
            IntStream.range(0, devices / NODE_DEVICES)
                .mapToObj(n -> new Topology.Node("n" + n, "s" + n / SITE_NODES, NODE_DEVICES))
                .toList());
    GangScheduler scheduler = new GangScheduler(devices, GangSettings.of(policy), random.split());
    Slowdowns slowdowns = new Slowdowns();
    for (int gang = 0; gang < gangs; gang++) {
      Topology.Shape shape = new Topology.Shape(WIDTHS[gang % WIDTHS.length], 1);
      long estimate = random.nextLong(120, 7_200);
      scheduler.arrive(
          topology.gang("g" + gang, shape, slowdowns.estimates("any", estimate)).orElseThrow(), 0);
    }
    for (int device = IDLE_WHEN_BUSY; busy && device < devices; device += 2) {
      scheduler.adopt("r" + device, DeviceSet.of(device, device + 1), 0, random.nextLong(1, 7_200));
    }
    long start = System.nanoTime();
    Decision decision = scheduler.decide(0);
    double millis = (System.nanoTime() - start) / 1e6;
    if (!busy && decision.starts().isEmpty()) {
      throw new IllegalStateException("nothing started on an idle cluster");
    }
    return millis;
  }
}
