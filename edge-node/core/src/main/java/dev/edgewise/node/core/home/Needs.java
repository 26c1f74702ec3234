package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.run.AttemptOutcome;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out how the jobs end that others wait for. One that was run again stands for its latest
 * run.
 */
final class Needs {
  private static final int READS_AT_ONCE = 256;
  private static final long RETRY_MICROS = 1_000_000;
  private static final String NEEDED = "it needed the job '";

  /**
   * A job that others wait for. Once it is over it has outputs, or else a reason to cancel them.
   */
  static final class Need {
    final String tenant;
    final String asked;

    /** Its outputs are kept only if its waiters read some. */
    final boolean isRead;

    /** Some may have stopped waiting. A set would take most of a large graph's memory. */
    private final List<OpenJob> waiters = new ArrayList<>(2);

    private int waiting;
    private String latest;
    @Nullable List<JobOutput> outputs;
    @Nullable String failure;
    boolean isArray;

    Need(String tenant, String id, boolean isRead) {
      this.tenant = tenant;
      this.asked = id;
      this.latest = id;
      this.isRead = isRead;
    }

    List<OpenJob> waiters() {
      return waiters.stream().filter(Needs::isWaiting).toList();
    }
  }

  private final Loop loop;
  private final JobStore store;
  private final OpenJobs jobs;
  private final TaskArrays arrays;
  private final Consumer<Need> decided;

  /** By the name of their latest run. */
  private final Map<JobName, List<Need>> byJob = new HashMap<>();

  /** By their array, the needed tasks that had yet to become jobs. */
  private final Map<OpenJob, Set<Need>> tasksToCome = new HashMap<>();

  private final Deque<Need> unread = new ArrayDeque<>();
  private int reading;

  /**
   * The consumer hears once of each need that is met or has failed, unless that was so when it was
   * added.
   */
  Needs(Loop loop, JobStore store, OpenJobs jobs, TaskArrays arrays, Consumer<Need> decided) {
    this.loop = loop;
    this.store = store;
    this.jobs = jobs;
    this.arrays = arrays;
    this.decided = decided;
  }

  /** Returns whether a job was cancelled only because of one that it needed. */
  static boolean followedAnother(AttemptOutcome outcome) {
    return outcome.state() == JobState.CANCELLED
        && outcome.reason() != null
        && outcome.reason().startsWith(NEEDED);
  }

  static String reason(String id, String which) {
    return NEEDED + id + "', which " + which;
  }

  /** Has a job wait for another. Call {@link #readSome} once it knows all its needs. */
  Need add(OpenJob waiter, String id, boolean isRead) {
    String tenant = waiter.decided().tenant();
    Need need =
        byJob.getOrDefault(new JobName(tenant, id), List.of()).stream()
            .filter(known -> known.asked.equals(id) && known.isRead == isRead)
            .findFirst()
            .orElseGet(() -> follow(new Need(tenant, id, isRead)));
    need.waiters.add(waiter);
    need.waiting++;
    return need;
  }

  /** Hears that one of its waiters has been released or has ended. */
  void leave(Need need) {
    if (--need.waiting == 0) {
      forget(need);
    } else if (need.waiters.size() > 2 * need.waiting) {
      need.waiters.removeIf(waiter -> !isWaiting(waiter));
    }
  }

  private static boolean isWaiting(OpenJob job) {
    return job.decided().isBlocked() && !job.decided().history().isOver();
  }

  /** Hears that a job has ended, or has gone to another home. */
  void over(OpenJob job) {
    List.copyOf(of(job)).forEach(need -> learn(need, Optional.of(job.decided())));
    for (Need task : requireNonNullElse(tasksToCome.remove(job), Set.<Need>of())) {
      if (jobs.named(task.tenant, task.latest).isEmpty()) {
        decide(task, null, reason(task.latest, "its array never ran"));
      }
    }
  }

  boolean isAwaited(OpenJob job) {
    return !of(job).isEmpty();
  }

  Optional<OpenJob> unfinished(Need need) {
    return jobs.accepted(need.tenant, need.latest);
  }

  /** Returns the digests of the outputs that waiting jobs may read. */
  Stream<String> outputs() {
    return byJob.values().stream()
        .flatMap(List::stream)
        .flatMap(need -> Stream.ofNullable(need.outputs))
        .flatMap(List::stream)
        .map(JobOutput::sha256);
  }

  /** Asks the journal for the needed jobs that are not open. */
  void readSome() {
    while (reading < READS_AT_ONCE && !unread.isEmpty()) {
      Need need = unread.remove();
      reading++;
      store.find(
          need.tenant,
          need.latest,
          Reply.of(
              found -> {
                reading--;
                learn(need, found);
                loop.later(this::readSome);
              },
              refusal ->
                  loop.after(
                      RETRY_MICROS,
                      () -> {
                        reading--;
                        unread.add(need);
                        readSome();
                      })));
    }
  }

  private List<Need> of(OpenJob job) {
    return byJob.isEmpty() ? List.of() : byJob.getOrDefault(JobName.of(job.decided()), List.of());
  }

  private Need follow(Need need) {
    byJob
        .computeIfAbsent(new JobName(need.tenant, need.latest), first -> new ArrayList<>(1))
        .add(need);
    Optional<JobRecord> open = unfinished(need).map(OpenJob::decided);
    if (open.isEmpty() && arrays.isToCome(need.tenant, need.latest)) {
      tasksToCome
          .computeIfAbsent(
              arrays.ownerOf(need.tenant, need.latest).orElseThrow(),
              first -> new LinkedHashSet<>())
          .add(need);
    } else if (open.isEmpty()) {
      unread.add(need);
    } else if (open.get().history().isOver()) {
      learn(need, open);
    }
    return need;
  }

  private void forget(Need need) {
    byJob.computeIfPresent(
        new JobName(need.tenant, need.latest),
        (name, needs) -> {
          needs.remove(need);
          return needs.isEmpty() ? null : needs;
        });
    arrays
        .ownerOf(need.tenant, need.latest)
        .map(tasksToCome::get)
        .ifPresent(tasks -> tasks.remove(need));
  }

  private void learn(Need need, Optional<JobRecord> record) {
    JobHistory history = record.map(JobRecord::history).orElse(null);
    if (history == null) {
      decide(need, null, reason(need.latest, "its home no longer has"));
    } else if (history.rerunAs() != null) {
      if (need.waiting > 0) {
        forget(need);
        need.latest = history.rerunAs();
        var unused = follow(need);
      }
    } else if (!(history.stage() instanceof Stage.Ended ended)) {
      decide(need, null, reason(need.latest, "has gone to another home"));
    } else if (ended.outcome().state() == JobState.SUCCEEDED) {
      need.isArray = record.get().spec().hasTasks();
      decide(need, need.isRead ? ended.outcome().outputs() : List.of(), null);
    } else {
      // All down a chain name the job at its top, which is the one to look at.
      AttemptOutcome outcome = ended.outcome();
      decide(
          need,
          null,
          followedAnother(outcome)
              ? outcome.reason()
              : reason(need.latest, "ended as " + outcome.state().label()));
    }
  }

  private void decide(Need need, @Nullable List<JobOutput> outputs, @Nullable String failure) {
    if (need.outputs == null && need.failure == null) {
      need.outputs = outputs;
      need.failure = failure;
      decided.accept(need);
    }
  }
}
