package dev.edgewise.node.core.worker;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.Map;

/** Adds up the work of the queued jobs that will need memory or GPUs, for the quotes. */
final class UnmetNeeds {
  private final Map<Attempt, Long> work = new HashMap<>();
  private long forMemoryMicros;
  private long forGpusMicros;

  void add(Attempt job) {
    if (job.needs.memory() > 0 || job.needs.gpus() > 0) {
      remove(job);
      long micros = job.remainingMicros();
      work.put(job, micros);
      count(job, micros);
    }
  }

  void remove(Attempt job) {
    count(job, -requireNonNullElse(work.remove(job), 0L));
  }

  long forMemoryMicros() {
    return forMemoryMicros;
  }

  /** Counts a job once for each of its GPUs. */
  long forGpusMicros() {
    return forGpusMicros;
  }

  private void count(Attempt job, long micros) {
    forMemoryMicros += job.needs.memory() > 0 ? micros : 0;
    forGpusMicros += job.needs.gpus() * micros;
  }
}
