package dev.edgewise.node.core.home;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.JobIds;
import dev.edgewise.api.internal.Rerun;
import dev.edgewise.api.internal.format.Indices;
import dev.edgewise.api.internal.format.TaskId;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.journal.JournalRecord;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns finished jobs into the new ones that run them again, and that wait for each other in the
 * same way.
 */
final class RerunPlan {
  private static final Pattern NUMBERED = Pattern.compile("(.+)\\.rerun([1-9]\\d{0,8})");

  /** Leaves room for the longest suffix and a task's index. */
  private static final int MAX_STEM = 100;

  /** By their keys, which is an order in which each comes after those that it waited for. */
  private final NavigableMap<Long, JobRecord> repeated = new TreeMap<>();

  private final Set<String> ids = new HashSet<>();
  private final Map<String, Indices> tasksRepeated = new HashMap<>();
  private final Map<String, String> replacedEarlier = new HashMap<>();

  void add(JobRecord job) {
    repeated.put(job.key(), job);
    ids.add(job.id());
    if (job.spec().hasTasks()) {
      // If it never got its files, any of its tasks may be waited for.
      tasksRepeated.put(
          job.id(),
          job.isBlocked() && job.spec().array() == null
              ? Indices.below(Indices.LIMIT)
              : job.indices());
    }
  }

  /** Notes that a job outside the plan has been run again before, as another. */
  void replaced(String id, String by) {
    replacedEarlier.put(id, by);
  }

  int size() {
    return repeated.size();
  }

  long oldestKey() {
    return repeated.firstKey();
  }

  /** Returns whether the job or task of this id will be run again. */
  boolean repeats(String id) {
    return ids.contains(id) || repeatedTask(id).isPresent();
  }

  /** Returns the ids that the new jobs would wait for, and that are not run again with them. */
  List<String> otherPrerequisites() {
    return repeated.values().stream()
        .filter(JobRecord::isBlocked)
        .flatMap(job -> job.spec().prerequisites().stream())
        .filter(id -> !repeats(id))
        .distinct()
        .toList();
  }

  List<Draft> drafts() {
    return repeated.values().stream().map(this::draftOf).toList();
  }

  /** Returns the records by which each old job names its new one. */
  List<JournalRecord> marks() {
    return repeated.values().stream()
        .<JournalRecord>map(
            job ->
                new JournalRecord.UpdateJob(
                    job.key(), job.history().replaceBy(nextId(job.id())), null))
        .toList();
  }

  List<Rerun.Item> items(String home) {
    return repeated.values().stream()
        .map(job -> new Rerun.Item(nextId(job.id()), job.id(), home))
        .toList();
  }

  private Draft draftOf(JobRecord job) {
    JobSpec.Builder spec =
        job.isBlocked() ? JobIds.replaced(job.spec(), this::successor) : job.spec().toBuilder();
    return new Draft(spec.id(nextId(job.id())).build(), job.history().forRerun());
  }

  private String successor(String id) {
    String latest = replacedEarlier.getOrDefault(id, id);
    return ids.contains(latest)
        ? nextId(latest)
        : repeatedTask(latest)
            .map(task -> new TaskId(nextId(task.array()), task.index()).toString())
            .orElse(latest);
  }

  private Optional<TaskId> repeatedTask(String id) {
    return TaskId.parse(id)
        .filter(
            task ->
                Optional.ofNullable(tasksRepeated.get(task.array()))
                    .filter(all -> all.contains(task.index()))
                    .isPresent());
  }

  private static String nextId(String id) {
    Matcher numbered = NUMBERED.matcher(id);
    if (numbered.matches() && numbered.group(1).length() <= MAX_STEM) {
      return numbered.group(1) + ".rerun" + (Long.parseLong(numbered.group(2)) + 1);
    }
    return (id.length() <= MAX_STEM ? id : UUID.nameUUIDFromBytes(id.getBytes(UTF_8))) + ".rerun1";
  }
}
