package dev.edgewise.api.internal;

import dev.edgewise.api.JobState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How many of the selected jobs are in each state, or after a cancellation how many it ended.
 *
 * @param counts by the state's label, without those that no job is in
 * @param unreachable the homes whose jobs are left out
 * @param since the time that the selection's {@code since} came to
 */
public record JobCounts(
    Map<String, Long> counts, List<String> unreachable, @Nullable Instant since) {
  public long of(Predicate<JobState> states) {
    return Stream.of(JobState.values())
        .filter(states)
        .mapToLong(state -> counts.getOrDefault(state.label(), 0L))
        .sum();
  }
}
