package dev.edgewise.algorithms.ondisc.internal;

import java.util.ArrayList;
import java.util.List;

/** One tenant's jobs on a node. */
final class TenantQueue<J> {
  final String name;
  final double share;
  final WaitingJobs<J> waiting;
  final List<QueuedJob<J>> admitted = new ArrayList<>();

  final Promotion<J> promotion = new Promotion<>();

  private int jobs;

  TenantQueue(String name, double share, SizeModel model) {
    this.name = name;
    this.share = share;
    this.waiting = new WaitingJobs<>(model);
  }

  void add(QueuedJob<J> job) {
    jobs++;
    waiting.add(job);
    promotion.add(job);
  }

  void remove(QueuedJob<J> job) {
    jobs--;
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
