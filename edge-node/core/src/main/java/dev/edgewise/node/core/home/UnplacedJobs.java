package dev.edgewise.node.core.home;

import dev.edgewise.node.core.port.Loop;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The jobs that are due and have no worker, and when each is tried again. */
final class UnplacedJobs {
  private static final int RETRIED_PER_TICK = 1_000;

  private final Set<OpenJob> jobs = new LinkedHashSet<>();
  private final PacedQueue<OpenJob> toPlace;
  private final PacedQueue<OpenJob> toCheck;

  /**
   * @param hasProspects a quick check of whether placing a job would move it on
   * @param place moves a job on, or brings the reason for its wait up to date
   */
  UnplacedJobs(Loop loop, Predicate<OpenJob> hasProspects, Consumer<OpenJob> place) {
    toPlace = queue(loop, job -> true, place);
    toCheck = queue(loop, hasProspects, place);
  }

  private PacedQueue<OpenJob> queue(Loop loop, Predicate<OpenJob> worth, Consumer<OpenJob> place) {
    return new PacedQueue<>(
        loop,
        job -> {
          if (jobs.contains(job) && worth.test(job)) {
            place.accept(job);
          }
        });
  }

  /** Keeps a job until something changes. */
  void hold(OpenJob job) {
    jobs.add(job);
  }

  /** Has a job placed as soon as the loop has time. */
  void placeSoon(OpenJob job) {
    jobs.add(job);
    toPlace.addAll(List.of(job));
  }

  void remove(OpenJob job) {
    jobs.remove(job);
  }

  boolean contains(OpenJob job) {
    return jobs.contains(job);
  }

  boolean isEmpty() {
    return jobs.isEmpty();
  }

  /** Places those whose prospects have changed. */
  void checkAll() {
    toCheck.addAll(jobs);
  }

  /**
   * Tries the next few. Not every change is announced: a budget renews, or a disk fails and
   * recovers between two reports.
   */
  void tick() {
    List<OpenJob> next = jobs.stream().limit(RETRIED_PER_TICK).toList();
    if (next.size() < jobs.size()) {
      next.forEach(jobs::remove);
      jobs.addAll(next);
    }
    toPlace.addAll(next);
  }
}
