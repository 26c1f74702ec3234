package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Queries;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts, waits for and cancels the jobs of this home that match a filter. */
public final class HomeSelections {
  private static final int MAX_AT_ONCE = 64;
  private static final long LOOK_MICROS = 50_000;

  private final String name;
  private final Home home;
  private final JobStore store;
  private final Loop loop;
  private int waiting;
  private int cancelling;

  public HomeSelections(String name, Home home, JobStore store, Loop loop) {
    this.name = name;
    this.home = home;
    this.store = store;
    this.loop = loop;
  }

  public void count(Queries.CountJobs query, Reply<Queries.Counts> reply) {
    checkRoom(waiting, "waiting for");
    waiting++;
    JobFilter filter = query.filter();
    long untilMicros = loop.nowMicros() + Durations.toMicros(query.hold());
    Reply<Queries.Counts> counted = reply.following(() -> waiting--);
    filter
        .criteria()
        .array()
        .filter(array -> filter.tenant() != null)
        .ifPresentOrElse(
            array -> awaitTasks(filter, array, untilMicros, counted),
            () -> await(filter, untilMicros, null, counted));
  }

  /** Those that have started go last, or each would make room for the next to start. */
  public void cancel(Queries.CancelJobs query, Reply<Queries.Counts> reply) {
    checkRoom(cancelling, "cancelling");
    cancelling++;
    JobFilter filter = query.filter();
    long toCome =
        arrayOf(filter)
            .filter(array -> filter.admits(JobState.QUEUED))
            .map(this::cancelTasksToCome)
            .orElse(0L);
    List<OpenJob> selected =
        matching(filter).sorted(Comparator.comparing(OpenJob::hasStarted)).toList();
    Reply<Queries.Counts> answer = reply.following(() -> cancelling--);
    cancelSome(
        selected.iterator(),
        toCome,
        answer.after(
            (Queries.Counts counts) -> {
              if (Stream.concat(selected.stream(), arrayOf(filter).stream())
                  .anyMatch(job -> job.isParked() && !job.durable().history().isOver())) {
                answer.refuse(
                    new EdgewiseException(
                        503, "some of the jobs cannot be cancelled now: " + JobViews.PARKED));
              } else {
                answer.ok(counts);
              }
            }));
  }

  private long cancelTasksToCome(OpenJob array) {
    TaskArray begun = array.tasks();
    if (begun != null) {
      return array.decided().history().isOver() ? 0 : home.arrays().stop(begun);
    }
    return home.cancel(array) ? array.decided().indices().size() : 0;
  }

  /** Returns the unfinished array whose tasks a filter selects. */
  private Optional<OpenJob> arrayOf(JobFilter filter) {
    String tenant = filter.tenant();
    return filter
        .criteria()
        .array()
        .flatMap(id -> tenant == null ? Optional.empty() : home.jobs().accepted(tenant, id))
        .filter(array -> filter.reachesTasksOf(array.durable()));
  }

  /** An array counts its tasks itself, since most of them are no jobs yet, or no longer kept. */
  private void awaitTasks(
      JobFilter filter, String id, long untilMicros, Reply<Queries.Counts> reply) {
    Optional<Job> open = arrayOf(filter).map(OpenJob::toJob);
    if (open.isEmpty()) {
      store.find(
          requireNonNull(filter.tenant()),
          id,
          reply.after(
              (Optional<JobRecord> stored) -> {
                Optional<JobRecord> array = stored.filter(filter::reachesTasksOf);
                array
                    .map(found -> found.history().rerunAs())
                    .ifPresentOrElse(
                        next -> awaitTasks(filter.forTasksOf(next), next, untilMicros, reply),
                        () ->
                            reply.ok(tasksOf(array.map(found -> found.toJob(name, null)), filter)));
              }));
    } else if (loop.nowMicros() < untilMicros
        && tasksOf(open, filter).byState().keySet().stream()
            .anyMatch(state -> !JobState.named(state).isFinal())) {
      loop.after(LOOK_MICROS, () -> awaitTasks(filter, id, untilMicros, reply));
    } else {
      reply.ok(tasksOf(open, filter));
    }
  }

  private Queries.Counts tasksOf(Optional<Job> array, JobFilter filter) {
    Map<String, Long> counts = new TreeMap<>();
    // One whose files are not known yet counts as one task, or nobody would wait for it.
    array
        .filter(job -> job.home().equals(name))
        .map(
            job ->
                job.tasks().isEmpty() && job.state() != JobState.SUCCEEDED
                    ? Map.of(job.state().label(), 1L)
                    : job.tasks())
        .ifPresent(counts::putAll);
    counts.keySet().removeIf(state -> !filter.admits(JobState.named(state)));
    return new Queries.Counts(counts);
  }

  private void cancelSome(Iterator<OpenJob> jobs, long soFar, Reply<Queries.Counts> reply) {
    long cancelled = soFar;
    for (int steps = loop.stepsPerTurn(); steps > 0 && jobs.hasNext(); steps--) {
      cancelled += home.cancel(jobs.next()) ? 1 : 0;
    }
    long total = cancelled;
    if (jobs.hasNext()) {
      loop.after(0, () -> cancelSome(jobs, total, reply));
    } else {
      store.afterWrites(
          () ->
              reply.ok(
                  new Queries.Counts(
                      total == 0 ? Map.of() : Map.of(JobState.CANCELLED.label(), total))));
    }
  }

  /** While the job that it found last is still there, it need not search the others. */
  private void await(
      JobFilter filter, long untilMicros, @Nullable OpenJob found, Reply<Queries.Counts> reply) {
    Optional<OpenJob> unfinished =
        Optional.ofNullable(found)
            .filter(
                job -> job.equals(home.jobs().withKey(job.durable().key())) && job.matches(filter))
            .or(() -> matching(filter).findFirst());
    if (unfinished.isPresent() && loop.nowMicros() < untilMicros) {
      loop.after(LOOK_MICROS, () -> await(filter, untilMicros, unfinished.get(), reply));
    } else if (filter.finalStates().isEmpty()) {
      reply.ok(withUnfinished(Map.of(), filter));
    } else {
      store.countFinished(filter, reply.mapping(finished -> withUnfinished(finished, filter)));
    }
  }

  private Queries.Counts withUnfinished(Map<String, Long> finished, JobFilter filter) {
    Map<String, Long> all = new TreeMap<>(finished);
    matching(filter).forEach(job -> all.merge(job.state().label(), 1L, Long::sum));
    return new Queries.Counts(all);
  }

  /** Newest first, so that a job is cancelled before those that it waits for. */
  private Stream<OpenJob> matching(JobFilter filter) {
    return home.jobs().newestBefore(Long.MAX_VALUE).filter(job -> job.matches(filter));
  }

  private void checkRoom(int underWay, String doing) {
    if (underWay >= MAX_AT_ONCE) {
      throw new EdgewiseException(
          429, "%s is already %s %d selections of jobs".formatted(name, doing, MAX_AT_ONCE));
    }
  }
}
