package dev.edgewise.loadtests.tenants;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.hived.Allocation;
import dev.edgewise.algorithms.hived.Allocator;
import dev.edgewise.algorithms.hived.Outcome;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/** Runs a workload to its end. Gangs are tried oldest first, and one that waits blocks no other. */
final class TenantSimulation {
  /** Told of each start, by the job's position in the workload. */
  interface Starts {
    void started(int job, long seconds, Allocation allocation);
  }

  private record End(long seconds, int job) {}

  /** If one gang must wait, so must all of its shape, so only the oldest is asked for. */
  private record Shape(String tenant, List<Integer> members) {}

  private final List<TenantWorkload.Job> jobs;
  private final Allocator allocator;
  private final Starts starts;
  private final Map<Shape, Deque<Integer>> waiting = new HashMap<>();
  private final Queue<End> ends =
      new PriorityQueue<>(Comparator.comparingLong(End::seconds).thenComparingInt(End::job));

  TenantSimulation(List<TenantWorkload.Job> jobs, Allocator allocator, Starts starts) {
    this.jobs = jobs;
    this.allocator = allocator;
    this.starts = starts;
  }

  void run() {
    int next = 0;
    while (next < jobs.size() || !ends.isEmpty()) {
      long now =
          Math.min(
              next < jobs.size() ? jobs.get(next).submitSeconds() : Long.MAX_VALUE,
              ends.isEmpty() ? Long.MAX_VALUE : ends.element().seconds());
      Set<Shape> worthAsking = new HashSet<>();
      while (!ends.isEmpty() && ends.element().seconds() == now) {
        allocator.release(jobs.get(ends.remove().job()).gang().id());
        worthAsking.addAll(waiting.keySet());
      }
      for (; next < jobs.size() && jobs.get(next).submitSeconds() == now; next++) {
        Shape shape = shape(next);
        if (!waiting.containsKey(shape)) {
          worthAsking.add(shape);
        }
        waiting.computeIfAbsent(shape, first -> new ArrayDeque<>()).add(next);
      }
      startWhatFits(worthAsking, now);
    }
    if (!waiting.isEmpty()) {
      throw new IllegalStateException("gangs still wait on an idle cluster: " + waiting.keySet());
    }
  }

  private void startWhatFits(Set<Shape> shapes, long now) {
    Queue<Integer> oldest = new PriorityQueue<>();
    shapes.forEach(shape -> oldest.add(requireNonNull(waiting.get(shape)).element()));
    while (!oldest.isEmpty()) {
      int job = oldest.remove();
      if (allocator.request(jobs.get(job).gang()) instanceof Outcome.Bind bind) {
        starts.started(job, now, bind.allocation());
        ends.add(new End(now + jobs.get(job).runSeconds(), job));
        Deque<Integer> queue = requireNonNull(waiting.get(shape(job)));
        queue.remove();
        if (queue.isEmpty()) {
          waiting.remove(shape(job));
        } else {
          oldest.add(queue.element());
        }
      }
    }
  }

  private Shape shape(int job) {
    return new Shape(jobs.get(job).gang().tenant(), jobs.get(job).gang().members());
  }
}
