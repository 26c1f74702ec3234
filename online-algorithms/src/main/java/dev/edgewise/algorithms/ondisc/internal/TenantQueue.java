package dev.edgewise.algorithms.ondisc.internal;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One tenant's jobs on a node. */
final class TenantQueue<J> {
  final String name;
  final double share;
  final WaitingJobs<J> waiting;
  final List<QueuedJob<J>> admitted = new ArrayList<>();
  final Set<QueuedJob<J>> oldestFirst = new LinkedHashSet<>();
  final Promotion<J> promotion = new Promotion<>();

  TenantQueue(String name, double share, SizeModel model) {
    this.name = name;
    this.share = share;
    this.waiting = new WaitingJobs<>(model);
  }

  void add(QueuedJob<J> job) {
    oldestFirst.add(job);
    waiting.add(job);
    promotion.add(job);
  }

  void remove(QueuedJob<J> job) {
    oldestFirst.remove(job);
    promotion.remove(job);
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

  double rankOf(QueuedJob<J> job) {
    return job.admitted ? job.rank : waiting.rankOf(job);
  }

  /** Returns whether any of its jobs is not running. */
  boolean wantsMore() {
    return oldestFirst.size() > admitted.size() || admitted.stream().anyMatch(job -> !job.running);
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
