package dev.edgewise.node.model.job;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import java.util.List;
import java.util.stream.Stream;

/**
 * An upload or an output that a home keeps for a tenant. It is an input if a job has yet to read
 * it.
 */
public record StoredFile(String tenant, String sha256, boolean isInput) {
  /** Returns the outputs of a job that has ended, and the uploads of any other. */
  public static Stream<StoredFile> of(JobRecord job) {
    return job.history().stage() instanceof Stage.Ended ended
        ? ofOutputs(job.tenant(), ended.outcome().outputs())
        : ofInputs(job.tenant(), requireNonNullElse(job.history().inputs(), job.spec().inputs()));
  }

  public static Stream<StoredFile> ofOutputs(String tenant, List<JobOutput> outputs) {
    return outputs.stream().map(output -> new StoredFile(tenant, output.sha256(), false));
  }

  public static Stream<StoredFile> ofInputs(String tenant, List<JobInput> inputs) {
    return inputs.stream()
        .filter(input -> input.url() == null && input.job() == null)
        .map(input -> new StoredFile(tenant, requireNonNull(input.sha256()), true));
  }
}
