package dev.edgewise.learning.consolidation;

/** A machine that runs VMs. Its capacity and memory are in the units of {@link Vm}. */
public record Host(
    double capacity, long memory, double idleWatts, double peakWatts, double sleepWatts) {
  /** Returns a host with the reference power curve, and memory for any number of VMs. */
  static Host standard(double capacity) {
    return new Host(capacity, Long.MAX_VALUE, 250, 500, 50);
  }

  /** Returns what it draws for being awake, beyond what it would asleep. */
  public double wakingWatts() {
    return idleWatts - sleepWatts;
  }

  /** Returns its draw while it is awake and gets that much work done. */
  double watts(double served) {
    return idleWatts + (peakWatts - idleWatts) * served / capacity;
  }
}
