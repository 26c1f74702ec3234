package dev.edgewise.api.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.TaskId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Orders jobs so that each comes after those that it waits for. */
public final class JobOrder {
  private static final int IDS_OF_A_CYCLE = 20;

  /** Some jobs wait for each other. */
  public static final class Cycle extends IllegalArgumentException {
    private final String closedBy;

    Cycle(String closedBy, String ids) {
      super("jobs wait for each other in a cycle: " + ids);
      this.closedBy = closedBy;
    }

    /** Returns the id of the job whose dependency closes the cycle. */
    public String closedBy() {
      return closedBy;
    }
  }

  private record Visit(JobSpec job, Iterator<String> needs) {}

  private JobOrder() {}

  /**
   * Takes jobs with distinct ids. It walks the graph with a stack of its own, since a chain may be
   * as long as the list.
   *
   * @throws Cycle if there is no such order
   */
  public static List<JobSpec> byNeed(List<JobSpec> jobs) {
    Map<String, JobSpec> all = new HashMap<>();
    jobs.forEach(job -> all.put(requireNonNull(job.id()), job));
    Map<String, JobSpec> unsorted = new HashMap<>(all);
    List<JobSpec> sorted = new ArrayList<>();
    Set<String> onPath = new LinkedHashSet<>();
    Deque<Visit> path = new ArrayDeque<>();
    for (Iterator<JobSpec> roots = jobs.iterator(); roots.hasNext() || !path.isEmpty(); ) {
      Visit top = path.peek();
      if (top != null && !top.needs().hasNext()) {
        onPath.remove(path.pop().job().id());
        sorted.add(top.job());
        continue;
      }
      String id =
          top == null ? requireNonNull(roots.next().id()) : ownerOf(top.needs().next(), all);
      if (top != null && onPath.contains(id)) {
        String cycle =
            onPath.stream()
                .dropWhile(each -> !each.equals(id))
                .limit(IDS_OF_A_CYCLE)
                .collect(joining(" -> "));
        throw new Cycle(requireNonNull(top.job().id()), cycle + " -> " + id);
      }
      JobSpec next = unsorted.remove(id);
      if (next != null) {
        onPath.add(id);
        path.push(new Visit(next, next.prerequisites().iterator()));
      }
    }
    return sorted;
  }

  /** Returns the id of the array among these jobs whose task has the id, or else the id itself. */
  public static String ownerOf(String id, Map<String, JobSpec> jobs) {
    return TaskId.parse(id)
        .map(TaskId::array)
        .filter(array -> Optional.ofNullable(jobs.get(array)).filter(JobSpec::hasTasks).isPresent())
        .orElse(id);
  }
}
