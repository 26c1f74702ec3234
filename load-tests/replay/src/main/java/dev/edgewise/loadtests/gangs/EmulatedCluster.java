package dev.edgewise.loadtests.gangs;

import dev.edgewise.algorithms.spin.DeviceSet;
import dev.edgewise.algorithms.spin.offline.GangInstance;
import dev.edgewise.algorithms.spin.offline.GangJob;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Supplies what a trace lacks: nodes, placements, slowdowns and estimates.
 *
 * <p>A placement is a run of consecutive devices. A compact one is aligned, and spans no more nodes
 * than it must. A spread one lies across one more node boundary, and is slower by the job's factor.
 */
public final class EmulatedCluster {
  private static final int NODE_DEVICES = 4;
  private static final List<Double> SLOWDOWNS = List.of(1.1, 2.0, 5.0);

  /** The first {@code compact} sets are the compact ones. */
  private record Placements(List<DeviceSet> sets, int compact) {}

  private final int devices;
  private final Map<Integer, Placements> byWidth = new HashMap<>();

  public EmulatedCluster(int devices) {
    this.devices = devices;
  }

  /**
   * No job may be wider than the cluster. All of a job's estimates are off by one factor, uniform
   * within {@code noise} of 1. The same seed gives the same true times at any noise.
   */
  public GangWorkload host(PhillyTrace trace, double noise, long seed) {
    // Split, so that these draws are unrelated to those of a policy with the same seed.
    RandomGenerator random = new SplittableRandom(seed).split();
    List<GangJob> jobs = new ArrayList<>();
    for (PhillyJob job : trace.jobs()) {
      Placements placements = byWidth.computeIfAbsent(job.devices(), this::placements);
      double slowdown = SLOWDOWNS.get(random.nextInt(SLOWDOWNS.size()));
      double error = 1 + noise * random.nextDouble(-1, 1);
      jobs.add(
          new GangJob(
              job.id(),
              job.submitSeconds(),
              placements.sets(),
              times(placements, error * job.runSeconds(), slowdown),
              times(placements, (double) job.runSeconds(), slowdown)));
    }
    List<String> names =
        IntStream.range(0, devices)
            .mapToObj(device -> "n" + device / NODE_DEVICES + "d" + device % NODE_DEVICES)
            .toList();
    return new GangWorkload(new GangInstance(devices, jobs), names, 0, trace.skipped());
  }

  private static IntToLongFunction times(Placements placements, double seconds, double slowdown) {
    long compact = Math.max(1, Math.round(seconds));
    long spread = Math.max(1, Math.round(seconds * slowdown));
    return placement -> placement < placements.compact() ? compact : spread;
  }

  private Placements placements(int width) {
    List<DeviceSet> sets = runs(width, 0, width <= 2 ? width : NODE_DEVICES);
    int compact = sets.size();
    // A spread run splits the devices of the last node in two, so there must be two to split.
    int onLastNode = (width - 1) % NODE_DEVICES + 1;
    if (onLastNode > 1) {
      sets.addAll(runs(width, NODE_DEVICES - onLastNode / 2, NODE_DEVICES));
    }
    return new Placements(List.copyOf(sets), compact);
  }

  private List<DeviceSet> runs(int width, int offset, int step) {
    List<DeviceSet> sets = new ArrayList<>();
    for (int first = offset; first + width <= devices; first += step) {
      sets.add(DeviceSet.of(IntStream.range(first, first + width).toArray()));
    }
    return sets;
  }
}
