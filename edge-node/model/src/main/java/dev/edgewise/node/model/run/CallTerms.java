package dev.edgewise.node.model.run;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.model.catalogue.Version;
import org.jspecify.annotations.Nullable;

/**
 * What a home adds to a call of a function.
 *
 * @param version the latest deployment that it knows, which the worker must have heard of
 * @param dropAtMicros the call's deadline, by the home's monotonic clock
 * @param hasAlternative whether another node could take it, if no instance starts here
 * @param declines how often this attempt has come back unstarted
 */
public record CallTerms(
    @Nullable Version version, @Nullable Long dropAtMicros, boolean hasAlternative, int declines) {
  private static final int MAX_RETURNS = 4;

  /** Returns whether it may go back to its home once more, without using up a retry. */
  public boolean mayReturn() {
    return declines < MAX_RETURNS;
  }

  /** Returns the reason with which a call is dropped. */
  public static String tooLate(JobSpec call) {
    return "it had not started by its deadline of "
        + Durations.format(requireNonNull(call.deadline()));
  }
}
