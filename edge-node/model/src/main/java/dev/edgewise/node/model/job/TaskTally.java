package dev.edgewise.node.model.job;

import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Indices;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * How an array's tasks ended. An array that runs another again begins with that one's successes.
 *
 * @param counts by the label of their state
 * @param unsuccessful the {@link Indices} of those that have not succeeded
 * @param madeBelow the tasks from this index on never became jobs
 * @param outputs what an earlier run's tasks made, until this array has ended
 * @param tooManyOutputs says that its tasks made more files than it can gather
 */
public record TaskTally(
    Map<String, Long> counts,
    String unsuccessful,
    long madeBelow,
    List<JobOutput> outputs,
    boolean tooManyOutputs) {
  public long succeeded() {
    return counts.getOrDefault(JobState.SUCCEEDED.label(), 0L);
  }

  /** Returns the tally with which the rest of the tasks are run again. */
  TaskTally forRerun(List<JobOutput> made) {
    return new TaskTally(
        succeeded() == 0 ? Map.of() : Map.of(JobState.SUCCEEDED.label(), succeeded()),
        unsuccessful,
        0,
        made,
        tooManyOutputs);
  }

  /** Counts in, under one state, the tasks that are not counted yet. */
  Map<String, Long> countsWithTheRest(JobState state) {
    Map<String, Long> all = new TreeMap<>(counts);
    long rest =
        succeeded()
            + Indices.parse(unsuccessful).size()
            - counts.values().stream().mapToLong(Long::longValue).sum();
    if (rest > 0) {
      all.merge(state.label(), rest, Long::sum);
    }
    return all;
  }
}
