package dev.edgewise.algorithms.ondisc.internal;

/** What is known of the draws of one {@link SizeClass}. Ages and results are in units of a draw. */
sealed interface SizeDistribution {
  /**
   * A Gittins rank: the least expected work per completion, over all ages at which one could stop.
   *
   * @param until the age that attains it. The rank does not rise before then.
   */
  record Rank(double value, double until) {}

  Rank rank(double age);

  /** Returns the mean work left, without the part of the tail that few jobs reach. */
  double expectedLeft(double age);

  /** Returns the work within which a job ends with this probability. */
  double quantileLeft(double age, double probability);

  /** Every draw is 1. The rank is the work left, which gives OnDisc's order. */
  record Certain() implements SizeDistribution {
    @Override
    public Rank rank(double age) {
      return new Rank(expectedLeft(age), Double.POSITIVE_INFINITY);
    }

    @Override
    public double expectedLeft(double age) {
      return Math.max(Double.MIN_NORMAL, 1 - age);
    }

    @Override
    public double quantileLeft(double age, double probability) {
      return expectedLeft(age);
    }
  }

  /** For each bin, the chance that a job which reaches it ends in it, evenly over its width. */
  final class Binned implements SizeDistribution {
    /** A heavy tail has no mean, so the mean stops where this few are left. */
    private static final double IGNORED_TAIL = 0.05;

    private final SizeGrid grid;
    private final double[] hazards;
    private final Rank fresh;
    private final double mean;

    Binned(SizeGrid grid, double[] hazards) {
      this.grid = grid;
      this.hazards = hazards;
      this.fresh = searchRank(0);
      this.mean = sumLeft(0);
    }

    @Override
    public Rank rank(double age) {
      return age == 0 ? fresh : searchRank(age);
    }

    @Override
    public double expectedLeft(double age) {
      return age == 0 ? mean : sumLeft(age);
    }

    @Override
    public double quantileLeft(double age, double probability) {
      Walk walk = new Walk(age);
      while (walk.alive > 1 - probability && walk.hasNext()) {
        walk.next();
      }
      return walk.work == 0 ? age : walk.age - age;
    }

    private Rank searchRank(double age) {
      Walk walk = new Walk(age);
      double best = Double.POSITIVE_INFINITY;
      double until = 2 * age;
      // Work per completion is never below the work, so nothing further on can be better.
      while (walk.work < best && walk.hasNext()) {
        walk.next();
        if (walk.work <= best * (1 - walk.alive)) {
          best = walk.work / (1 - walk.alive);
          until = walk.age;
        }
      }
      return new Rank(Double.isFinite(best) ? best : age, until);
    }

    private double sumLeft(double age) {
      Walk walk = new Walk(age);
      while (walk.alive > IGNORED_TAIL && walk.hasNext()) {
        walk.next();
      }
      return walk.work == 0 ? age : walk.work;
    }

    /** Follows a job from some age on, bin by bin. */
    private final class Walk {
      private int bin;
      private double age;
      private double alive = 1;
      private double work;

      Walk(double age) {
        this.age = age;
        this.bin = grid.binOf(age);
      }

      boolean hasNext() {
        return bin < hazards.length;
      }

      void next() {
        double passed = (age - grid.lower(bin)) / (grid.upper(bin) - grid.lower(bin));
        double ends = hazards[bin] * (1 - passed) / (1 - hazards[bin] * passed);
        work += alive * (grid.upper(bin) - age) * (1 - ends / 2);
        alive *= 1 - ends;
        age = grid.upper(bin++);
      }
    }
  }
}
