package dev.edgewise.node.core.home;

import dev.edgewise.node.model.job.JobRecord;

/** A job's id with its tenant, which together are unique at a home. */
public record JobName(String tenant, String id) implements Comparable<JobName> {
  public static JobName of(JobRecord job) {
    return new JobName(job.tenant(), job.id());
  }

  // A hash map stays fast under colliding keys only if it can order them.
  @Override
  public int compareTo(JobName other) {
    return id.equals(other.id) ? tenant.compareTo(other.tenant) : id.compareTo(other.id);
  }
}
