package dev.edgewise.node.core.home;

import dev.edgewise.api.internal.format.TaskId;
import dev.edgewise.node.core.port.Loop;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The ids that a submission of several jobs is checking, which no other may take meanwhile. */
final class IdClaims {
  private static final long RETRY_MICROS = 5_000;

  private final Loop loop;
  private final Set<JobName> ids = new HashSet<>();

  /** The arrays to which claimed ids would belong if they were tasks, each with how many do. */
  private final Map<JobName, Integer> claimedTasks = new HashMap<>();

  IdClaims(Loop loop) {
    this.loop = loop;
  }

  /** Returns whether the id is claimed, or may be that of a task of a claimed one. */
  boolean cover(String tenant, String id) {
    return !ids.isEmpty()
        && (ids.contains(new JobName(tenant, id))
            || arrayOf(tenant, id).filter(ids::contains).isPresent());
  }

  /** Claims the jobs' ids once no other claim is in the way, and hands on what releases them. */
  void claim(String tenant, List<Draft> drafts, Consumer<Runnable> claimed) {
    if (drafts.stream()
        .anyMatch(
            draft ->
                cover(tenant, draft.id())
                    || claimedTasks.containsKey(new JobName(tenant, draft.id())))) {
      retry(() -> claim(tenant, drafts, claimed));
      return;
    }
    for (Draft draft : drafts) {
      ids.add(new JobName(tenant, draft.id()));
      arrayOf(tenant, draft.id()).ifPresent(array -> claimedTasks.merge(array, 1, Integer::sum));
    }
    claimed.accept(
        () -> {
          for (Draft draft : drafts) {
            ids.remove(new JobName(tenant, draft.id()));
            arrayOf(tenant, draft.id())
                .ifPresent(
                    array ->
                        claimedTasks.computeIfPresent(
                            array, (same, count) -> count == 1 ? null : count - 1));
          }
        });
  }

  /** Takes a step again when a claim may be over. */
  void retry(Runnable step) {
    loop.after(RETRY_MICROS, step);
  }

  private static Optional<JobName> arrayOf(String tenant, String id) {
    return TaskId.parse(id).map(task -> new JobName(tenant, task.array()));
  }
}
