package dev.edgewise.algorithms.ondisc.internal;

/**
 * How much of a machine a job keeps busy when it runs alone. A sum over jobs may pass 1.
 *
 * @param processor its share of all cores
 * @param disk its share of the disk's time
 */
public record Footprint(double processor, double disk) {
  public static final Footprint NONE = new Footprint(0, 0);

  public Footprint plus(Footprint other) {
    return new Footprint(processor + other.processor, disk + other.disk);
  }
}
