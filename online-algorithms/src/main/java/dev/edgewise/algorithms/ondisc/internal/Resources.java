package dev.edgewise.algorithms.ondisc.internal;

/**
 * Amounts of what a node cannot take back by pausing a job.
 *
 * @param cpus cores; a job keeps them only if it may not be paused
 * @param places how many jobs may be running or paused
 */
public record Resources(int cpus, int gpus, long memory, int places) {
  public static final Resources NONE = new Resources(0, 0, 0, 0);

  /** Returns whether the other has enough of everything that this asks for. */
  public boolean fitsIn(Resources other) {
    return cpus <= Math.max(0, other.cpus)
        && gpus <= Math.max(0, other.gpus)
        && memory <= Math.max(0, other.memory)
        && places <= Math.max(0, other.places);
  }

  public Resources plus(Resources other) {
    return new Resources(
        cpus + other.cpus, gpus + other.gpus, memory + other.memory, places + other.places);
  }

  public Resources minus(Resources other) {
    return new Resources(
        cpus - other.cpus, gpus - other.gpus, memory - other.memory, places - other.places);
  }
}
