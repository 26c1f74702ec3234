package dev.edgewise.learning.uplink;

/**
 * A pico's best grant without joint detection, and with it.
 *
 * @param advantage by how much the second is better; at zero the two are the same grant
 */
public record Offer(Grant without, Grant with, double advantage) {
  public Grant grant(boolean permitted) {
    return permitted ? with : without;
  }
}
