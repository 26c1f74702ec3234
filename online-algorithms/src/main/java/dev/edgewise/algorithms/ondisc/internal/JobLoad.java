package dev.edgewise.algorithms.ondisc.internal;

/**
 * One job as a {@link NodeSummary} counts it.
 *
 * @param share its tenant's, in case the summary does not know the tenant
 * @param work how long it should run
 * @param rank as in {@link Bucket}
 */
public record JobLoad(
    String tenant, double share, int cpus, int gpus, long weight, long work, int rank) {
  Bucket bucket() {
    return new Bucket(rank, cpus, (double) work * cpus, weight);
  }

  /** Returns it with another forecast of its running time. */
  public JobLoad taking(long time) {
    return new JobLoad(tenant, share, cpus, gpus, weight, time, rank);
  }
}
