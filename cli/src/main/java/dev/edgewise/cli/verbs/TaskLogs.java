package dev.edgewise.cli.verbs;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.internal.NodeApi;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.api.internal.format.Indices;
import dev.edgewise.api.internal.format.Tags;
import dev.edgewise.api.internal.format.TaskId;
import java.io.PrintStream;
import java.time.Duration;
import java.util.stream.LongStream;

/**
 * Passes on the output of an array's tasks, one task after another in the order of their indices.
 */
final class TaskLogs {
  private static final Duration LOOK_EVERY = Duration.ofSeconds(1);

  private TaskLogs() {}

  /** Returns false if {@code out} failed before the end. With follow, the end is the array's. */
  static boolean copy(NodeApi api, Job array, boolean follow, PrintStream out)
      throws InterruptedException {
    Job latest = array;
    long next = 0;
    while (follow && !latest.state().isFinal()) {
      long index = indicesOf(latest).atOrAbove(next);
      if (index < Indices.LIMIT) {
        if (!copy(api, array, index, true, out)) {
          return false;
        }
        next = index + 1;
      }
      NodeApi.JobRef known = NodeApi.JobRef.of(latest);
      Duration hold = index < Indices.LIMIT ? Duration.ZERO : LOOK_EVERY;
      latest = api.outlastingOutages("job " + array.id(), () -> api.get(known, hold));
    }
    long first = next;
    return indicesOfJobs(api, latest)
        .filter(index -> index >= first)
        .allMatch(index -> copy(api, array, index, false, out));
  }

  private static Indices indicesOf(Job array) {
    return array.spec().array() != null
        ? Indices.parse(array.spec().array())
        : Indices.below(array.tasks().values().stream().mapToLong(Long::longValue).sum());
  }

  /** Returns the indices of the tasks that exist as jobs, which may be few of a large array. */
  private static LongStream indicesOfJobs(NodeApi api, Job array) {
    Target tasks =
        new Target("/v1/jobs")
            .with("tags", Tags.ARRAY + "=" + array.id())
            .with("home", array.home())
            .with("tenant", array.tenant());
    return api.collect(tasks, Integer.MAX_VALUE, Listed.class).items().stream()
        .flatMap(task -> TaskId.parse(task.id()).stream())
        .mapToLong(TaskId::index)
        .sorted();
  }

  private record Listed(String id) {}

  private static boolean copy(NodeApi api, Job array, long index, boolean follow, PrintStream out) {
    NodeApi.JobRef task =
        new NodeApi.JobRef(new TaskId(array.id(), index).toString(), array.home(), array.tenant());
    try {
      return LogRelay.copy(api.logs(task, follow), out);
    } catch (EdgewiseException e) {
      // It succeeded in an earlier run, or retention has dropped it.
      if (e.status() == 404) {
        return true;
      }
      throw e;
    }
  }
}
