package dev.edgewise.algorithms.ondisc.internal;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a tenant's wide jobs from starving. The oldest job that a narrower one has passed gets a
 * reservation at once. After one turn it goes ahead of all of its tenant's jobs, and stays there
 * until it has run for a turn.
 */
final class Promotion<J> {
  /** How many of the oldest wide jobs are looked at, so that a long queue costs no time. */
  private static final int CANDIDATES = 16;

  private final Set<QueuedJob<J>> wideOldestFirst = new LinkedHashSet<>();
  private @Nullable QueuedJob<J> job;
  private long firstAt;
  private long untilRan;
  private long endedAt = Long.MIN_VALUE;

  void add(QueuedJob<J> added) {
    Needs needs = added.needs();
    if (needs.cpus() > 1 || needs.gpus() > 0 || needs.memory() > 0) {
      wideOldestFirst.add(added);
    }
  }

  void remove(QueuedJob<J> removed) {
    wideOldestFirst.remove(removed);
    if (removed.equals(job)) {
      job = null;
    }
  }

  @Nullable QueuedJob<J> job() {
    return job;
  }

  /**
   * Returns the oldest job that needs more than one which was given its start out of what was free.
   */
  Optional<QueuedJob<J>> passedBy(QueuedJob<J> starter, Resources free) {
    return job != null || wideOldestFirst.isEmpty()
        ? Optional.empty()
        : wideOldestFirst.stream()
            .filter(wide -> !wide.running)
            .limit(CANDIDATES)
            .filter(wide -> wide.arrival < starter.arrival)
            .filter(
                wide ->
                    wide.needs().cpus() > starter.needs().cpus()
                        || (!starter.needs().holdsNothing() && !wide.claim().fitsIn(free)))
            .findFirst();
  }

  void begin(QueuedJob<J> promoted, long ran, long now, long turn) {
    job = promoted;
    firstAt = now + turn;
    untilRan = ran + turn;
  }

  /** Ends the promotion if the job has had its turn. */
  void review(ToLongFunction<J> ran, long now) {
    if (job != null) {
      endedAt = now;
      job = ran.applyAsLong(job.handle) >= untilRan ? null : job;
    }
  }

  boolean goesFirst(long now) {
    return job != null && now >= firstAt;
  }

  /** Returns since when a job has waited with no promotion under way. */
  long quietSince(QueuedJob<J> waiting) {
    return Math.max(waiting.since, endedAt);
  }

  long nextChangeAt(ToLongFunction<J> ran, long now) {
    if (job == null) {
      return Long.MAX_VALUE;
    }
    if (job.running) {
      return now + Math.max(1, untilRan - ran.applyAsLong(job.handle));
    }
    return now < firstAt ? firstAt : Long.MAX_VALUE;
  }
}
