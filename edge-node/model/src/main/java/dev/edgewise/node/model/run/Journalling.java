package dev.edgewise.node.model.run;

import dev.edgewise.api.JobSpec;

/** Which jobs go into journals. */
public final class Journalling {
  private Journalling() {}

  public static boolean isWaived(JobSpec job) {
    return Boolean.FALSE.equals(job.journal());
  }
}
