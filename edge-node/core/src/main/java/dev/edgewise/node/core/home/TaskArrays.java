package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.TaskId;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.TaskNotes;
import dev.edgewise.node.model.run.AttemptOutcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The arrays of a home. Each has a window of its tasks open as jobs, and makes more as those end.
 */
final class TaskArrays {
  /*
   * A task is journalled together with its array's cursor, and its end together with its result. So
   * no crash makes a task twice or loses count of one, whatever retention does with the tasks.
   */

  private static final int LEAST_WINDOW = 256;
  private static final int GREATEST_WINDOW = 4_096;
  private static final int WINDOW_PER_SLOT = 4;

  /** The steps that are the home's to take. */
  interface Host {
    /** Opens a task as a job. Nothing is journalled yet. */
    OpenJob open(OpenJob array, JobSpec task);

    /** Journals a task that has just been opened, and perhaps places it. */
    void add(OpenJob task, boolean placed, List<JournalRecord> along);

    void end(OpenJob job, AttemptOutcome outcome);

    /** Returns whether the limits leave room for one more job. */
    boolean hasRoom(String tenant, JobSpec task);

    int slotsInReach();
  }

  private final OpenJobs jobs;
  private final Journal journal;
  private final Host host;
  private final Set<TaskArray> underWay = new LinkedHashSet<>();
  private final PacedQueue<TaskArray> toFill;
  private int window = LEAST_WINDOW;

  TaskArrays(Loop loop, OpenJobs jobs, Journal journal, Host host) {
    this.jobs = jobs;
    this.journal = journal;
    this.host = host;
    toFill = new PacedQueue<>(loop, this::fill);
  }

  /** Begins an array that waits for nothing. */
  void start(OpenJob job) {
    toFill.addAll(List.of(track(job)));
  }

  /** Takes up the arrays that had begun, and their open tasks. The next tick goes on with them. */
  void recover(List<OpenJob> arrays, List<OpenJob> tasks, Notes notes) {
    Set<String> damaged = new HashSet<>();
    Map<Long, TaskNotes.Cursor> cursors = new HashMap<>();
    notes
        .under(TaskNotes.CURSORS, damaged::add)
        .forEach(cursor -> cursors.put(cursor.array(), cursor));
    Map<Long, List<TaskNotes.Result>> results =
        notes.under(TaskNotes.RESULTS, name -> damaged.add(name.split("/", 2)[0])).stream()
            .collect(Collectors.groupingBy(TaskNotes.Result::array));
    Map<JobName, List<OpenJob>> tasksOf =
        tasks.stream()
            .collect(
                Collectors.groupingBy(
                    task ->
                        new JobName(task.decided().tenant(), task.decided().array().orElseThrow()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    List<OpenJob> cancelled = new ArrayList<>();
    for (OpenJob job : arrays) {
      JobRecord array = job.decided();
      if (damaged.contains(Long.toString(array.key()))) {
        host.end(
            job,
            AttemptOutcome.unreported(
                JobState.LOST, "the journal's count of its tasks cannot be read"));
      } else {
        cancelled.addAll(
            track(job)
                .recover(
                    cursors.get(array.key()),
                    results.getOrDefault(array.key(), List.of()),
                    requireNonNullElse(tasksOf.remove(JobName.of(array)), List.of())));
      }
    }
    // The crash came in the middle of cancelling these, or their arrays.
    tasksOf.values().forEach(cancelled::addAll);
    cancelled.forEach(task -> host.end(task, task.cancelled()));
  }

  void park(OpenJob job) {
    Optional.ofNullable(job.tasks()).ifPresent(underWay::remove);
  }

  /** Goes on with the arrays that a full queue has held up. */
  void tick() {
    if (!underWay.isEmpty()) {
      window =
          Math.min(GREATEST_WINDOW, Math.max(LEAST_WINDOW, WINDOW_PER_SLOT * host.slotsInReach()));
      toFill.addAll(List.copyOf(underWay));
    }
  }

  long tasksToCome() {
    return underWay.stream().filter(TaskArray::hasMore).mapToLong(TaskArray::toCome).sum();
  }

  /** Returns the unfinished array that has, or may get, a task of this id. */
  Optional<OpenJob> ownerOf(String tenant, String id) {
    return TaskId.parse(id)
        .flatMap(task -> jobs.named(tenant, task.array()))
        .filter(array -> array.decided().spec().hasTasks());
  }

  /** Returns whether a task of this id has yet to become a job. */
  boolean isToCome(String tenant, String id) {
    return ownerOf(tenant, id)
        .filter(array -> !array.decided().history().isOver())
        .filter(
            array -> {
              long index = TaskId.parse(id).orElseThrow().index();
              TaskArray tasks = array.tasks();
              // The files of another job are not known until it has ended.
              return tasks != null
                  ? tasks.isToCome(index)
                  : array.decided().spec().array() == null
                      || array.decided().indices().contains(index);
            })
        .isPresent();
  }

  /** Returns a task that has yet to become a job, as it would be now. */
  Optional<JobRecord> toCome(String tenant, String id) {
    return ownerOf(tenant, id)
        .filter(array -> array.isAccepted() && isToCome(tenant, id))
        .map(
            array -> {
              TaskArray tasks = array.tasks();
              JobRecord record = array.decided();
              JobSpec spec =
                  tasks == null
                      ? TaskSpecs.outline(record, id)
                      : tasks.specOf(TaskId.parse(id).orElseThrow().index());
              return new JobRecord(
                  record.key(),
                  tenant,
                  spec,
                  record.submittedAt(),
                  JobHistory.NEW.hold("it waits for its turn in its array"));
            });
  }

  /** Makes a task a job ahead of its turn, only for it to be cancelled. */
  Optional<OpenJob> openEarly(String tenant, String id) {
    return ownerOf(tenant, id)
        .filter(array -> array.tasks() != null)
        .flatMap(array -> toCome(tenant, id).map(task -> host.open(array, task.spec())))
        .map(
            task -> {
              host.add(task, false, List.of());
              return task;
            });
  }

  /** Cancels the tasks that have yet to become jobs, and returns how many those are. */
  long stop(TaskArray array) {
    if (!array.hasMore()) {
      return 0;
    }
    long cancelled = array.toCome();
    journal.append(array.stop("the tasks that waited were cancelled"), () -> {});
    toFill.addAll(List.of(array));
    return cancelled;
  }

  /** Hears that a job has been decided to end, and returns what must be journalled with that. */
  List<JournalRecord> ending(OpenJob job, AttemptOutcome outcome) {
    TaskArray own = job.tasks();
    if (own != null) {
      underWay.remove(own);
      job.decide(job.decided().history().tally(own.tally()));
      return own.erasures();
    }
    return arrayOf(job).map(array -> array.ended(job, outcome)).orElse(List.of());
  }

  /** Takes the steps that follow once a job's end has been given to the journal. */
  void ended(OpenJob job) {
    TaskArray own = job.tasks();
    if (own == null) {
      arrayOf(job).ifPresent(array -> toFill.addAll(List.of(array)));
      return;
    }
    // Those that have started go last, or each would make room for the next to start.
    own.open().stream()
        .sorted(Comparator.comparing(OpenJob::hasStarted))
        .toList()
        .forEach(task -> host.end(task, task.cancelled()));
  }

  /** Returns the digests of the outputs that arrays are gathering. */
  Stream<String> outputs() {
    return underWay.stream().flatMap(TaskArray::outputs).map(JobOutput::sha256);
  }

  private Optional<TaskArray> arrayOf(OpenJob task) {
    return task.decided()
        .array()
        .flatMap(id -> jobs.named(task.decided().tenant(), id))
        .map(OpenJob::tasks)
        .filter(underWay::contains);
  }

  private TaskArray track(OpenJob job) {
    TaskArray array = new TaskArray(job);
    job.track(array);
    underWay.add(array);
    return array;
  }

  /** Makes one task, and queues again behind the other arrays. */
  private void fill(TaskArray array) {
    OpenJob job = array.job();
    int open = array.open().size();
    if (!underWay.contains(array)) {
      return;
    }
    if (!array.hasMore()) {
      if (open == 0) {
        host.end(job, array.outcome());
      }
      return;
    }
    if (open >= Math.min(window, requireNonNullElse(job.decided().spec().parallel(), window))) {
      return;
    }
    JobSpec spec;
    try {
      spec = array.specOf(array.nextIndex());
    } catch (IllegalArgumentException e) {
      // Left to rise, it would cut short every tick of the node.
      host.end(job, array.outcome(JobState.FAILED, "its tasks cannot be made: " + e.getMessage()));
      return;
    }
    // One task is always let in, or arrays that fill the queue themselves would wait for good.
    if (open == 0 || host.hasRoom(job.decided().tenant(), spec)) {
      OpenJob task = host.open(job, spec);
      host.add(task, true, List.of(array.made(task)));
      toFill.addAll(List.of(array));
    }
  }
}
