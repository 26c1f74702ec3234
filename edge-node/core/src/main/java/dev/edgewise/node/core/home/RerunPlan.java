package dev.edgewise.node.core.home;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.JobIds;
import dev.edgewise.api.internal.Rerun;
import dev.edgewise.api.internal.format.Indices;
import dev.edgewise.api.internal.format.TaskId;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.journal.JournalRecord;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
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

  /** By the id of its first run, which is what a job that waits for it may name. */
  private final Map<String, String> latestRuns = new HashMap<>();

  private final Map<String, String> newIds = new HashMap<>();
  private final Map<String, Indices> tasksRepeated = new HashMap<>();
  private final Set<String> renamed = new HashSet<>();

  void add(JobRecord job) {
    repeated.put(job.key(), job);
    newIds.put(job.id(), nextId(job.id()));
    latestRuns.put(stemOf(job.id()), job.id());
    if (job.spec().hasTasks()) {
      // If it never got its files, any of its tasks may be waited for.
      tasksRepeated.put(
          job.id(),
          job.isBlocked() && job.spec().array() == null
              ? Indices.below(Indices.LIMIT)
              : job.indices());
    }
  }

  Collection<JobRecord> jobs() {
    return repeated.values();
  }

  boolean has(String id) {
    return newIds.containsKey(id);
  }

  /** Notes that a job of another home has this id here, since its own was taken. */
  void renamed(String id) {
    renamed.add(id);
  }

  /**
   * Returns whether the job or task that a job of that former home, if any, names will be run
   * again.
   */
  boolean repeats(String named, Optional<String> formerHome) {
    return repeatedAs(here(named, formerHome)).isPresent();
  }

  String newId(JobRecord job) {
    return requireNonNull(newIds.get(job.id()));
  }

  /** Passes over a new id that another job has. */
  void skipId(JobRecord job) {
    newIds.put(job.id(), nextId(newId(job)));
  }

  List<Draft> drafts() {
    return jobs().stream().map(this::draftOf).toList();
  }

  /** Returns the records by which each old job names its new one. */
  List<JournalRecord> marks() {
    return jobs().stream()
        .<JournalRecord>map(
            job ->
                new JournalRecord.UpdateJob(job.key(), job.history().replaceBy(newId(job)), null))
        .toList();
  }

  List<Rerun.Item> items(String home) {
    return jobs().stream().map(job -> new Rerun.Item(newId(job), job.id(), home)).toList();
  }

  /** Returns the home where a job was sent, and whose jobs it names, unless that is this one. */
  static Optional<String> formerHome(JobRecord job) {
    return job.history().homesBefore().stream().findFirst();
  }

  private Draft draftOf(JobRecord job) {
    UnaryOperator<String> successor =
        named -> {
          String id = here(named, formerHome(job));
          return repeatedAs(id).orElse(id);
        };
    JobSpec.Builder spec =
        job.isBlocked() ? JobIds.replaced(job.spec(), successor) : job.spec().toBuilder();
    return new Draft(spec.id(newId(job)).build(), job.history().forRerun());
  }

  private String here(String named, Optional<String> formerHome) {
    return formerHome
        .map(home -> JobRecord.renamed(named, home))
        .filter(renamed::contains)
        .orElse(named);
  }

  private Optional<String> repeatedAs(String id) {
    return Optional.ofNullable(newIds.get(has(id) ? id : latestRuns.get(stemOf(id))))
        .or(
            () ->
                TaskId.parse(id)
                    .filter(
                        task ->
                            tasksRepeated
                                .getOrDefault(task.array(), Indices.below(0))
                                .contains(task.index()))
                    .map(
                        task ->
                            new TaskId(requireNonNull(newIds.get(task.array())), task.index())
                                .toString()));
  }

  private static String stemOf(String id) {
    Matcher numbered = NUMBERED.matcher(id);
    String stem = numbered.matches() ? numbered.group(1) : id;
    return stem.length() <= MAX_STEM
        ? stem
        : UUID.nameUUIDFromBytes(stem.getBytes(UTF_8)).toString();
  }

  private static String nextId(String id) {
    Matcher numbered = NUMBERED.matcher(id);
    return stemOf(id) + ".rerun" + (numbered.matches() ? Long.parseLong(numbered.group(2)) + 1 : 1);
  }
}
