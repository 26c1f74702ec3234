package dev.edgewise.algorithms.ondisc.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One tenant's jobs on a node. */
final class TenantQueue<J> {
  final String name;
  final double share;
  final WaitingJobs<J> waiting;
  final List<QueuedJob<J>> admitted = new ArrayList<>();

  /** For jobs with GPUs, with memory, and with neither, so that no long wait holds up another. */
  final List<Promotion<J>> promotions =
      List.of(new Promotion<>(), new Promotion<>(), new Promotion<>());

  /** Whether it holds something that a pause does not free, and that another tenant waits for. */
  boolean blocksOthers;

  /** Whether the latest plan would let it have one more job that is running or paused. */
  boolean hasPlace = true;

  private int jobs;

  TenantQueue(String name, double share, SizeModel model) {
    this.name = name;
    this.share = share;
    this.waiting = new WaitingJobs<>(model);
  }

  void add(QueuedJob<J> job) {
    jobs++;
    waiting.add(job);
    promotionOf(job).add(job);
  }

  void remove(QueuedJob<J> job) {
    jobs--;
    promotionOf(job).remove(job);
    if (job.admitted) {
      admitted.remove(job);
    } else {
      waiting.remove(job);
    }
  }

  void admit(QueuedJob<J> job) {
    waiting.remove(job);
    admitted.add(job);
    job.admitted = true;
  }

  /** Takes back a job that was told to start and has not. */
  void putBack(QueuedJob<J> job) {
    admitted.remove(job);
    waiting.add(job);
    job.admitted = false;
    job.running = false;
  }

  Promotion<J> promotionOf(QueuedJob<J> job) {
    return promotions.get(job.needs().gpus() > 0 ? 0 : job.needs().memory() > 0 ? 1 : 2);
  }

  boolean holdsNothing() {
    return admitted.stream().allMatch(job -> job.needs().holdsNothing());
  }

  /** Returns what its jobs keep until they end. */
  Resources held() {
    return admitted.stream().map(job -> job.needs().held()).reduce(Resources.NONE, Resources::plus);
  }

  /** Returns what each kind of its jobs that are not running would need. */
  Stream<Resources> claims() {
    return Stream.concat(
            admitted.stream().filter(job -> !job.running), waiting.firstOfEachLane(1).stream())
        .map(QueuedJob::claim);
  }

  boolean isEmpty() {
    return jobs == 0;
  }

  double rankOf(QueuedJob<J> job) {
    return job.admitted ? job.rank : waiting.rankOf(job);
  }

  /** Returns whether any of its jobs is not running. */
  boolean wantsMore() {
    return jobs > admitted.size() || admitted.stream().anyMatch(job -> !job.running);
  }

  /**
   * Returns what its share is charged for: each running job's cores, or its GPUs if those are more.
   */
  int use() {
    int use = 0;
    for (QueuedJob<J> job : admitted) {
      use += job.running ? Math.max(job.needs().cpus(), job.needs().gpus()) : 0;
    }
    return use;
  }
}
