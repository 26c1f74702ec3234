package dev.edgewise.api.internal;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job or a pipeline whose first submission got no answer; openapi.yaml describes it.
 *
 * @param sentTo the node that may have accepted it
 */
public record Resubmission(String sentTo, @Nullable JobSpec job, @Nullable Pipeline pipeline) {
  public Resubmission {
    if (sentTo == null || (job == null) == (pipeline == null)) {
      throw new IllegalArgumentException(
          "a resubmission has sentTo, and either a job or a pipeline");
    }
    Admin.checkName("sentTo", sentTo);
    if (job != null && job.id() == null) {
      throw new IllegalArgumentException("a job that is sent again needs the id that it had");
    }
  }

  public List<JobSpec> specs() {
    return job != null ? List.of(job) : requireNonNull(pipeline).jobs();
  }
}
