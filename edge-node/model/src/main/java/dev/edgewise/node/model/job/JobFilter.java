package dev.edgewise.node.model.job;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import org.jspecify.annotations.Nullable;

/** Selects the newest jobs below a key. A null tenant or state matches any. */
public record JobFilter(
    @Nullable String tenant, @Nullable JobState state, long beforeKey, int limit) {
  public boolean matches(Job job) {
    return matches(job.tenant(), job.state());
  }

  public boolean matches(String ofTenant, JobState inState) {
    return (tenant == null || tenant.equals(ofTenant)) && (state == null || state == inState);
  }
}
