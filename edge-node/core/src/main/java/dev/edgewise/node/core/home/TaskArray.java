package dev.edgewise.node.core.home;

import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.FileNames;
import dev.edgewise.api.internal.format.Indices;
import dev.edgewise.api.internal.format.TaskId;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.job.TaskTally;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.TaskNotes;
import dev.edgewise.node.model.run.AttemptOutcome;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The progress of one array: which tasks are to come, which are open, and how the rest ended. */
final class TaskArray {
  /*
   * A task that succeeded and left nothing to gather leaves no trace here, so memory and notes
   * grow only with failures and outputs, and both are limited.
   */

  /** Past this many, the rest are not tried. */
  static final int MAX_UNSUCCESSFUL = 10_000;

  private static final int INDICES_NAMED = 60;

  private final OpenJob job;
  private final long key;
  private final Indices indices;
  private final long size;
  private final TaskSpecs specs;
  private final Map<Long, OpenJob> open = new LinkedHashMap<>();
  private final NavigableMap<Long, TaskNotes.Result> results = new TreeMap<>();
  private final Map<JobState, Long> ended = new EnumMap<>(JobState.class);
  private final long succeededBefore;
  private final List<JobOutput> outputsBefore;
  private @Nullable String firstCause;
  private long outputCount;
  private long next;
  private @Nullable String stoppedBecause;

  TaskArray(OpenJob job) {
    JobRecord record = job.decided();
    TaskTally before = record.history().tasks();
    this.job = job;
    key = record.key();
    indices = record.indices();
    size = indices.size();
    specs = new TaskSpecs(record);
    succeededBefore = before == null ? 0 : before.succeeded();
    outputsBefore = before == null ? List.of() : before.outputs();
    outputCount =
        before != null && before.tooManyOutputs() ? FileNames.MAX_FILES + 1L : outputsBefore.size();
    next = indices.atOrAbove(0);
  }

  /** Takes up where a restart left it. Returns the open tasks that it does not count as its own. */
  List<OpenJob> recover(
      TaskNotes.@Nullable Cursor cursor, List<TaskNotes.Result> noted, List<OpenJob> tasks) {
    if (cursor != null) {
      next = cursor.next();
      stoppedBecause = cursor.stoppedBecause();
    }
    List<OpenJob> ahead = new ArrayList<>();
    for (OpenJob task : tasks) {
      if (indexOf(task) < next) {
        open.put(indexOf(task), task);
      } else {
        ahead.add(task);
      }
    }
    for (TaskNotes.Result result : noted) {
      keep(result);
      ended.merge(result.state(), 1L, Long::sum);
    }
    long unnoted = indices.countBelow(next) - open.size() - results.headMap(next).size();
    ended.merge(JobState.SUCCEEDED, unnoted, Long::sum);
    return ahead;
  }

  OpenJob job() {
    return job;
  }

  Collection<OpenJob> open() {
    return open.values();
  }

  /**
   * Returns whether the task has yet to become a job, also if the array has stopped short of it.
   */
  boolean isToCome(long index) {
    return index >= next && indices.contains(index) && !results.containsKey(index);
  }

  JobSpec specOf(long index) {
    return specs.of(index);
  }

  boolean hasMore() {
    return stoppedBecause == null && next < Indices.LIMIT;
  }

  long nextIndex() {
    return next;
  }

  /** Counts the next task as a job, and returns the note that says so. */
  JournalRecord made(OpenJob task) {
    open.put(next, task);
    next = indices.atOrAbove(next + 1);
    return advance();
  }

  /** Counts a task that has ended, in its turn or ahead of it, and returns what must be noted. */
  List<JournalRecord> ended(OpenJob task, AttemptOutcome outcome) {
    long index = indexOf(task);
    open.remove(index);
    ended.merge(outcome.state(), 1L, Long::sum);
    boolean succeeded = outcome.state() == JobState.SUCCEEDED;
    List<JobOutput> outputs = succeeded && !hasTooManyOutputs() ? outcome.outputs() : List.of();
    if (succeeded && outputs.isEmpty()) {
      return List.of();
    }
    TaskNotes.Result result =
        new TaskNotes.Result(
            key,
            index,
            outcome.state(),
            outputs,
            succeeded || firstCause != null ? null : causeOf(index, outcome));
    keep(result);
    JournalRecord note = TaskNotes.RESULTS.put(result.name(), result);
    if (hasMore() && unsuccessful() >= MAX_UNSUCCESSFUL) {
      return List.of(note, stop("it stopped after " + MAX_UNSUCCESSFUL + " tasks did not succeed"));
    }
    return index == next ? List.of(note, advance()) : List.of(note);
  }

  /** Makes no more tasks, and returns the note that says so. */
  JournalRecord stop(String reason) {
    stoppedBecause = reason;
    return advance();
  }

  /** Returns how many tasks have yet to become jobs. */
  long toCome() {
    return size - open.size() - endedCount();
  }

  JobState state() {
    return ended.values().stream().anyMatch(count -> count > 0)
            || open().stream().anyMatch(OpenJob::hasStarted)
        ? JobState.RUNNING
        : JobState.QUEUED;
  }

  /** Says why its tasks wait, if none of them can go on. */
  @Nullable String reason() {
    return open().stream().allMatch(task -> task.stage() instanceof Stage.Waiting)
        ? open().stream()
            .findFirst()
            .map(task -> ((Stage.Waiting) task.stage()).reason())
            .orElse(null)
        : null;
  }

  Map<String, Long> counts() {
    Map<String, Long> counts = endedCounts();
    for (OpenJob task : open()) {
      counts.merge(task.state().label(), 1L, Long::sum);
    }
    add(counts, stoppedBecause == null ? JobState.QUEUED : JobState.CANCELLED, toCome());
    return counts;
  }

  /** Returns how its tasks stand, with those that have not ended taken as cancelled. */
  TaskTally tally() {
    Map<String, Long> counts = endedCounts();
    add(counts, JobState.CANCELLED, open.size() + toCome());
    return new TaskTally(counts, notSucceeded().toString(), next, List.of(), hasTooManyOutputs());
  }

  /** Returns how it has ended, once no task is open or to come. */
  AttemptOutcome outcome() {
    long missing = size - ended.getOrDefault(JobState.SUCCEEDED, 0L);
    if (missing == 0) {
      return outcome(JobState.SUCCEEDED, null);
    }
    String named = notSucceeded().toString();
    boolean onlyCancelled = unsuccessful() == ended.getOrDefault(JobState.CANCELLED, 0L);
    return outcome(
        onlyCancelled ? JobState.CANCELLED : JobState.FAILED,
        "%d of %d tasks did not succeed: %s%s%s"
            .formatted(
                missing,
                size + succeededBefore,
                named.length() <= INDICES_NAMED
                    ? named
                    : named.substring(0, named.lastIndexOf(',', INDICES_NAMED)) + ",...",
                firstCause == null ? "" : "; " + firstCause,
                stoppedBecause == null ? "" : "; " + stoppedBecause));
  }

  AttemptOutcome outcome(JobState state, @Nullable String reason) {
    if (hasTooManyOutputs()) {
      return AttemptOutcome.unreported(
          state,
          (reason == null ? "" : reason + "; ")
              + "its tasks made more than %d files, which are too many to gather"
                  .formatted(FileNames.MAX_FILES));
    }
    return AttemptOutcome.unreported(state, reason)
        .withOutputs(outputs().sorted(Comparator.comparing(JobOutput::name)).toList());
  }

  /** Returns what its tasks have made, each in a directory that is named after its task. */
  Stream<JobOutput> outputs() {
    return Stream.concat(
        outputsBefore.stream(),
        results.values().stream()
            .flatMap(
                result ->
                    result.outputs().stream().map(made -> specs.gathered(result.index(), made))));
  }

  /** Returns the records that erase its notes. */
  List<JournalRecord> erasures() {
    return Stream.concat(
            Stream.of(TaskNotes.CURSORS.erase(cursor().name())),
            results.values().stream().map(result -> TaskNotes.RESULTS.erase(result.name())))
        .toList();
  }

  /** Returns null for a cancellation, which needs no explaining. */
  private static @Nullable String causeOf(long index, AttemptOutcome outcome) {
    if (outcome.state() == JobState.CANCELLED) {
      return null;
    }
    String why =
        outcome.reason() != null
            ? outcome.reason()
            : outcome.exitCode() != null ? "exit code " + outcome.exitCode() : null;
    return "task %d ended as %s%s"
        .formatted(index, outcome.state().label(), why == null ? "" : " (%.200s)".formatted(why));
  }

  private static long indexOf(OpenJob task) {
    return TaskId.parse(task.decided().id()).orElseThrow().index();
  }

  /** Passes over the tasks that were cancelled ahead of their turn. */
  private JournalRecord advance() {
    while (results.containsKey(next)) {
      next = indices.atOrAbove(next + 1);
    }
    return TaskNotes.CURSORS.put(cursor().name(), cursor());
  }

  private TaskNotes.Cursor cursor() {
    return new TaskNotes.Cursor(key, next, stoppedBecause);
  }

  private void keep(TaskNotes.Result result) {
    results.put(result.index(), result);
    firstCause = firstCause == null ? result.cause() : firstCause;
    outputCount += result.outputs().size();
  }

  private boolean hasTooManyOutputs() {
    return outputCount > FileNames.MAX_FILES;
  }

  private Indices notSucceeded() {
    SortedSet<Long> below = new TreeSet<>(open.keySet());
    results.headMap(next).values().stream()
        .filter(result -> result.state() != JobState.SUCCEEDED)
        .forEach(result -> below.add(result.index()));
    return indices.from(next, below);
  }

  private long endedCount() {
    return ended.values().stream().mapToLong(Long::longValue).sum();
  }

  private long unsuccessful() {
    return endedCount() - ended.getOrDefault(JobState.SUCCEEDED, 0L);
  }

  private Map<String, Long> endedCounts() {
    Map<String, Long> counts = new TreeMap<>();
    ended.forEach((state, count) -> add(counts, state, count));
    add(counts, JobState.SUCCEEDED, succeededBefore);
    return counts;
  }

  private static void add(Map<String, Long> counts, JobState state, long count) {
    if (count > 0) {
      counts.merge(state.label(), count, Long::sum);
    }
  }
}
