package dev.edgewise.algorithms.spin.offline;

import dev.edgewise.algorithms.spin.DeviceSet;
import dev.edgewise.algorithms.spin.lp.LoadProgram;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Searches for the best {@link LoadCertificate}: SPIN's lambda* on true times, rounded up.
 *
 * <p>The whole linear program is too large for a trace, so its columns are generated. Under the
 * current weights each job takes its cheapest placement; the loads that result become new options
 * of a small program, whose duals are the next weights. Any weights give a valid bound, so the
 * search may stop early, and starts from equal ones.
 */
public final class LoadBound {
  /** With {@link Placement#MAX_TIME}, keeps a placement's cost within a long. */
  private static final int WEIGHT_SUM = 1 << 22;

  private static final int MAX_GROUPS = 24;
  private static final int MAX_ROUNDS = 60;
  private static final int TRY_ALL_RELEASES_UP_TO = 12;

  /** In placements priced and, roughly, entries of the program touched. */
  private static final long MAX_WORK = 200_000_000;

  private final int devices;
  private final List<GangJob> jobs;
  private final Runnable progress;
  private long work;

  private LoadBound(GangInstance instance, long from, Runnable progress) {
    this.devices = instance.devices();
    this.jobs = instance.jobs().stream().filter(job -> job.release() >= from).toList();
    this.progress = progress;
  }

  /** The certificate has been checked. {@code progress} hears of each pass over the jobs. */
  public static LoadCertificate of(GangInstance instance, Runnable progress) {
    LoadCertificate best =
        promisingReleases(instance).stream()
            .map(from -> new LoadBound(instance, from, progress).search(from))
            .max(Comparator.comparingLong(LoadCertificate::bound))
            .orElseThrow();
    if (!best.holdsFor(instance)) {
      throw new IllegalStateException("the lower bound's certificate does not check out");
    }
    return best;
  }

  /**
   * The release times to bound from: the first, the best by total device time, and the best by a
   * single job.
   */
  private static Set<Long> promisingReleases(GangInstance instance) {
    Set<Long> all =
        instance.jobs().stream()
            .map(GangJob::release)
            .collect(Collectors.toCollection(TreeSet::new));
    if (all.size() <= TRY_ALL_RELEASES_UP_TO) {
      return all;
    }
    double deviceTime = 0;
    double most = 0;
    long byDeviceTime = 0;
    for (int index = instance.jobs().size() - 1; index >= 0; index--) {
      GangJob job = instance.jobs().get(index);
      deviceTime += job.leastDeviceTime();
      if (job.release() + deviceTime / instance.devices() > most) {
        most = job.release() + deviceTime / instance.devices();
        byDeviceTime = job.release();
      }
    }
    GangJob last =
        Collections.max(
            instance.jobs(), Comparator.comparingLong(job -> job.release() + job.shortest()));
    return new TreeSet<>(List.of(instance.jobs().get(0).release(), byDeviceTime, last.release()));
  }

  private LoadCertificate search(long from) {
    long[] weights = new long[devices];
    Arrays.fill(weights, 1);
    long[] bestWeights = weights;
    long length = jobs.stream().mapToLong(GangJob::shortest).max().orElseThrow();
    LoadProgram program = new LoadProgram(new long[devices]);
    int groups = Math.min(MAX_GROUPS, jobs.size());
    for (int round = 1; round <= MAX_ROUNDS; round++) {
      long proved = lengthProved(weights, length);
      if (proved > length) {
        length = proved;
        bestWeights = weights;
      }
      work += (long) round * groups * (devices + groups) * (devices + groups);
      if (work > MAX_WORK) {
        break;
      }
      addOptions(program, groups, weights, length);
      Optional<LoadProgram.Peak> peak = program.leastPeak();
      if (peak.isEmpty() || peak.get().value() <= length) {
        break;
      }
      weights = wholeWeights(peak.get().prices());
    }
    return new LoadCertificate(from, length, Arrays.stream(bestWeights).boxed().toList());
  }

  /** The least length, from the one known, that these weights do not rule out. */
  private long lengthProved(long[] weights, long known) {
    long high = timeToEarn(weights, known);
    if (high <= known) {
      return known;
    }
    if (timeToEarn(weights, high - 1) == high) {
      return high;
    }
    long ruledOut = known;
    while (high - ruledOut > 1) {
      long middle = (ruledOut + high) >>> 1;
      if (timeToEarn(weights, middle) > middle) {
        ruledOut = middle;
      } else {
        high = middle;
      }
    }
    return high;
  }

  /** What the cheapest placements within the length cost, over the sum of weights, rounded up. */
  private long timeToEarn(long[] weights, long length) {
    progress.run();
    long rate = Math.max(1, Arrays.stream(weights).sum());
    long whole = 0;
    long remainder = 0;
    for (GangJob job : jobs) {
      long cost = cost(job, cheapest(job, weights, length), weights);
      whole += cost / rate;
      remainder += cost % rate;
    }
    return whole + (remainder + rate - 1) / rate;
  }

  private void addOptions(LoadProgram program, int groups, long[] weights, long length) {
    for (int group = 0; group < groups; group++) {
      double[] loads = new double[devices];
      for (int index = group; index < jobs.size(); index += groups) {
        GangJob job = jobs.get(index);
        int placement = cheapest(job, weights, length);
        job.sets().get(placement).stream()
            .forEach(device -> loads[device] += (double) job.actual(placement));
      }
      int option = program.addOption(group);
      IntStream.range(0, devices)
          .filter(device -> loads[device] > 0)
          .forEach(device -> program.addLoad(option, device, loads[device]));
    }
  }

  private int cheapest(GangJob job, long[] weights, long length) {
    work += job.sets().size();
    int cheapest = 0;
    long least = Long.MAX_VALUE;
    for (int placement = 0; placement < job.sets().size(); placement++) {
      long cost = job.actual(placement) <= length ? cost(job, placement, weights) : Long.MAX_VALUE;
      if (cost < least) {
        least = cost;
        cheapest = placement;
      }
    }
    return cheapest;
  }

  private static long cost(GangJob job, int placement, long[] weights) {
    DeviceSet set = job.sets().get(placement);
    long rate = 0;
    for (int position = 0; position < set.size(); position++) {
      rate += weights[set.get(position)];
    }
    return rate * job.actual(placement);
  }

  private long[] wholeWeights(Map<Integer, Double> prices) {
    double sum = prices.values().stream().mapToDouble(price -> price).sum();
    long[] weights = new long[devices];
    prices.forEach((device, price) -> weights[device] = Math.round(WEIGHT_SUM * price / sum));
    return weights;
  }
}
