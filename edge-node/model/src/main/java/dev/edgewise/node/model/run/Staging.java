package dev.edgewise.node.model.run;

import dev.edgewise.api.JobSpec;

/** What a worker must get before an attempt can queue for a slot. */
public final class Staging {
  private Staging() {}

  public static boolean isNeeded(JobSpec job) {
    return !job.inputs().isEmpty() || job.image() != null || !job.secrets().isEmpty();
  }
}
