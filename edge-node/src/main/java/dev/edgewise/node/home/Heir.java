package dev.edgewise.node.home;

import dev.edgewise.api.JobSpec;

/** The node to which a draining home hands its jobs. */
public record Heir(String name, boolean inSameSite) {
  boolean mayTake(JobSpec job) {
    return inSameSite || job.stay() != JobSpec.Stay.SITE;
  }
}
