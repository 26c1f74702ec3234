package dev.edgewise.algorithms.ondisc.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A node's GPUs. No job is paused for one, so they are priced as first come, first served.
 *
 * @param freeIn for each, how long the jobs that hold or await it should take, least first
 */
public record GpuQueue(List<Long> freeIn) {
  public static final GpuQueue NONE = new GpuQueue(List.of());

  public GpuQueue {
    freeIn = freeIn.size() < 2 ? List.copyOf(freeIn) : freeIn.stream().sorted().toList();
  }

  /** Returns how long a job would wait for so many. */
  public long waitFor(int gpus) {
    return gpus == 0 || freeIn.isEmpty() ? 0 : freeIn.get(Math.min(gpus, freeIn.size()) - 1);
  }

  GpuQueue after(long elapsed) {
    return freeIn.isEmpty()
        ? this
        : new GpuQueue(freeIn.stream().map(time -> Math.max(0, time - elapsed)).toList());
  }

  GpuQueue plus(JobLoad job) {
    List<Long> times = new ArrayList<>(freeIn);
    Collections.fill(
        times.subList(0, Math.min(job.gpus(), times.size())), waitFor(job.gpus()) + job.work());
    return new GpuQueue(times);
  }

  /** Takes out a waiting job. The GPUs that it waits for stay busy. */
  GpuQueue minus(JobLoad job) {
    long each = job.work() * job.gpus() / Math.max(1, freeIn.size());
    return new GpuQueue(
        freeIn.stream().map(time -> Math.max(Math.min(1, time), time - each)).toList());
  }
}
