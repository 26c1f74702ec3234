package dev.edgewise.algorithms.ondisc.internal;

/**
 * A tenant's jobs of similar rank on one node.
 *
 * @param rank four times the binary logarithm of their rank; the lowest runs first
 * @param cpus the cores that they would take together
 * @param work their expected core time
 */
public record Bucket(int rank, long cpus, double work, long weight) {
  private static final double STEPS_PER_DOUBLING = 4 / StrictMath.log(2);

  static int rankOf(double value) {
    return (int)
        Math.round(StrictMath.log(Math.max(Double.MIN_NORMAL, value)) * STEPS_PER_DOUBLING);
  }

  Bucket plus(Bucket other) {
    return new Bucket(rank, cpus + other.cpus, work + other.work, weight + other.weight);
  }

  /** The other's figures may be older, so at least one unit of each stays while a core is left. */
  Bucket minus(Bucket other) {
    return new Bucket(
        rank,
        cpus - other.cpus,
        Math.max(1, work - other.work),
        Math.max(1, weight - other.weight));
  }
}
