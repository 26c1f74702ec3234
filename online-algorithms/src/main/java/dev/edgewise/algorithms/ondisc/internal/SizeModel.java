package dev.edgewise.algorithms.ondisc.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Learns the distribution of each {@link SizeClass}. It belongs to one thread. */
public final class SizeModel {
  /* Each key has a life table, which also counts the jobs that are still running. Without those,
   * a batch of long jobs would look promising until the first had ended, and all would be started.
   *
   * A class's hazards start from a prior with a Pareto tail, and are refined by everyone's table and
   * then by each of its keys', widest first, and last by the few latest jobs of its kind. So a new
   * kind behaves like its tenant's other jobs, and above the largest size seen only the tail is left,
   * where the rank grows with the age. */

  private static final int MAX_TABLES = 4_096;
  private static final int MAX_CACHED = 256;
  private static final double JOBS_REMEMBERED = 100;
  private static final double LATEST_JOBS = 4;
  private static final double PRIOR_JOBS = 1;
  private static final double PRIOR_JOBS_FOR_AN_ESTIMATE = 3;

  /** Before anything is learned, this many estimates are taken to be far off. */
  private static final double WILD_ESTIMATES = 0.1;

  /** A wider group with many jobs changes slowly, so its classes are worked out less often. */
  private static final int CHANGES_BETWEEN_UPDATES = 8;

  private static final SizeDistribution CERTAIN = new SizeDistribution.Certain();

  private record Key(SizeClass.Scale scale, @Nullable String group, boolean latest) {}

  /**
   * A distribution that has been worked out.
   *
   * @param version the model's when it was last looked at
   * @param stamp changes once its tables have changed enough to work it out again
   */
  private record Cached(long version, long stamp, SizeDistribution distribution) {}

  private final Map<Key, LifeTable> tables = new LinkedHashMap<>();
  private final Map<SizeClass, Cached> cache = new HashMap<>();
  private final double[] timePrior;
  private final double[] factorPrior;
  private long version;

  /** Until it has seen a job, it takes half of them to end within the typical time. */
  public SizeModel(double typicalTime) {
    timePrior = hazards(SizeGrid.TIMES, time -> 1 / (1 + time / typicalTime));
    factorPrior =
        hazards(
            SizeGrid.FACTORS,
            factor ->
                WILD_ESTIMATES / (1 + factor)
                    + (1 - WILD_ESTIMATES) / (1 + StrictMath.pow(factor, 16)));
  }

  public void observe(Observation seen) {
    SizeClass sizeClass = seen.sizeClass();
    if (sizeClass.scale() == SizeClass.Scale.TRUE_SIZE) {
      return;
    }
    version++;
    SizeGrid grid = SizeGrid.of(sizeClass.scale());
    for (Key key : keysOf(sizeClass)) {
      LifeTable table = tables.remove(key);
      if (table == null) {
        table = new LifeTable(key.latest() ? LATEST_JOBS : JOBS_REMEMBERED);
      }
      table.add(grid.binOf(seen.from()), grid.binOf(seen.to()), seen.ended());
      tables.put(key, table);
    }
    while (tables.size() > MAX_TABLES) {
      tables.remove(tables.keySet().iterator().next());
    }
  }

  /** Returns the work that a job which has run for so long should have left. */
  public long expectedLeft(Request job, long ran) {
    return job.time(of(job.sizeClass()).expectedLeft((double) ran / job.scale()));
  }

  public long medianLeft(Request job, long ran) {
    return job.time(of(job.sizeClass()).quantileLeft((double) ran / job.scale(), 0.5));
  }

  /** Returns what a job that has not started would add to a node's summary. */
  public JobLoad load(Request job, double share) {
    SizeDistribution sizes = of(job.sizeClass());
    return new JobLoad(
        job.tenant(),
        share,
        job.needs().cpus(),
        job.needs().gpus(),
        job.weight(),
        job.time(sizes.expectedLeft(0)),
        Bucket.rankOf(job.freshRank(sizes)) + Bucket.rankOf(job.costPerDraw()));
  }

  /** Returns whether it has seen any job of the class's widest group. */
  public boolean knows(SizeClass sizeClass) {
    return unknownKeys(sizeClass) < sizeClass.keys().size();
  }

  /** Returns a number that rises with each observation. */
  long version() {
    return version;
  }

  /** Returns how many of a class's narrowest keys it has never seen. */
  int unknownKeys(SizeClass sizeClass) {
    int unknown = 0;
    while (unknown < sizeClass.keys().size()
        && !tables.containsKey(new Key(sizeClass.scale(), sizeClass.keys().get(unknown), false))) {
      unknown++;
    }
    return unknown;
  }

  SizeDistribution of(SizeClass asked) {
    if (asked.scale() == SizeClass.Scale.TRUE_SIZE) {
      return CERTAIN;
    }
    Cached known = cache.get(asked);
    if (known != null && known.version() == version) {
      return known.distribution();
    }
    SizeClass sizeClass = asked.widened(unknownKeys(asked));
    List<LifeTable> widestFirst =
        keysOf(sizeClass).stream().flatMap(key -> Stream.ofNullable(tables.get(key))).toList();
    long stamp = stampOf(widestFirst);
    Cached old = cache.get(sizeClass);
    SizeDistribution distribution =
        old != null && old.stamp() == stamp
            ? old.distribution()
            : combine(sizeClass.scale(), widestFirst);
    if (cache.size() >= MAX_CACHED) {
      cache.clear();
    }
    Cached fresh = new Cached(version, stamp, distribution);
    cache.put(sizeClass, fresh);
    cache.put(asked, fresh);
    return distribution;
  }

  /** Counts every change of the last table. Of the others it counts the first few, then fewer. */
  private static long stampOf(List<LifeTable> widestFirst) {
    long stamp = 0;
    for (int index = 0; index < widestFirst.size(); index++) {
      long changes = widestFirst.get(index).changes();
      stamp +=
          index == widestFirst.size() - 1
              ? changes
              : Math.min(changes, CHANGES_BETWEEN_UPDATES) + changes / CHANGES_BETWEEN_UPDATES;
    }
    return stamp;
  }

  private SizeDistribution combine(SizeClass.Scale scale, List<LifeTable> widestFirst) {
    boolean estimated = scale == SizeClass.Scale.ESTIMATE;
    double[] hazards = (estimated ? factorPrior : timePrior).clone();
    widestFirst.forEach(
        table -> table.refine(hazards, estimated ? PRIOR_JOBS_FOR_AN_ESTIMATE : PRIOR_JOBS));
    return new SizeDistribution.Binned(SizeGrid.of(scale), hazards);
  }

  /** Returns everyone's key, the class's own from the widest, and that of its latest jobs. */
  private static List<Key> keysOf(SizeClass sizeClass) {
    List<Key> keys = new ArrayList<>();
    keys.add(new Key(sizeClass.scale(), null, false));
    for (int index = sizeClass.keys().size() - 1; index >= 0; index--) {
      keys.add(new Key(sizeClass.scale(), sizeClass.keys().get(index), false));
    }
    sizeClass.keys().stream()
        .limit(1)
        .forEach(narrowest -> keys.add(new Key(sizeClass.scale(), narrowest, true)));
    return keys;
  }

  private static double[] hazards(SizeGrid grid, DoubleUnaryOperator survival) {
    double[] hazards = new double[grid.bins()];
    Arrays.setAll(
        hazards,
        bin ->
            1 - survival.applyAsDouble(grid.upper(bin)) / survival.applyAsDouble(grid.lower(bin)));
    return hazards;
  }
}
