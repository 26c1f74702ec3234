package dev.edgewise.algorithms.ondisc.internal;

/** What a job takes of one node while it runs. */
public record Needs(int cpus, int gpus, long memory, boolean preemptible) {
  /** Returns what must be free for it to start. */
  public Resources toStart() {
    return new Resources(cpus, gpus, memory, 1);
  }

  /** Returns what it keeps from its start to its end. */
  public Resources held() {
    return new Resources(preemptible ? 0 : cpus, gpus, memory, 1);
  }

  /** Returns whether pausing it gives back all that it has. */
  boolean holdsNothing() {
    return preemptible && gpus == 0 && memory == 0;
  }
}
