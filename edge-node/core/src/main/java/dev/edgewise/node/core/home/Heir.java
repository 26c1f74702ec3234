package dev.edgewise.node.core.home;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.model.node.Protocol;
import java.util.Optional;

/** The node to which a draining home hands its jobs. */
public record Heir(String name, boolean inSameSite, Protocol protocol) {
  /** Says why a job cannot go there, to follow "waits, and". */
  public Optional<String> objection(JobSpec job, String site) {
    return inSameSite || job.stay() != JobSpec.Stay.SITE
        ? protocol.objection(job).map(why -> name + " " + why)
        : Optional.of(
            "must stay in the site %s, where no other node is up to take it".formatted(site));
  }
}
