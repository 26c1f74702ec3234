package dev.edgewise.api.internal;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import java.util.function.UnaryOperator;

/** The ids by which a job names those that it waits for. */
public final class JobIds {
  private JobIds() {}

  /** Starts from a job, and has it wait for the ids that the function gives in place of its own. */
  public static JobSpec.Builder replaced(JobSpec job, UnaryOperator<String> replacement) {
    return job.toBuilder()
        .after(job.after().stream().map(replacement).toList())
        .inputs(job.inputs().stream().map(input -> replaced(input, replacement)).toList());
  }

  private static JobInput replaced(JobInput input, UnaryOperator<String> replacement) {
    return input.job() == null
        ? input
        : new JobInput(
            input.name(),
            null,
            null,
            input.executable(),
            replacement.apply(input.job()),
            input.output(),
            input.mode(),
            input.each());
  }
}
