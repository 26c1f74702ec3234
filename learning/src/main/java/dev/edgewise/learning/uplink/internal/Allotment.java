package dev.edgewise.learning.uplink.internal;

/**
 * How many of a group's picos may use joint detection in one slot, and at what price.
 *
 * @param lowestIn the advantage that a pico without a permit had to beat
 * @param highestOut the advantage that a pico with one kept out
 */
public record Allotment(int permits, double lowestIn, double highestOut) {
  static final Allotment NONE = new Allotment(0, Double.POSITIVE_INFINITY, 0);
}
