package dev.edgewise.node.model.function;

/**
 * What an instance was seen to need.
 *
 * @param startMicros until it listened, on a node of speed 1
 * @param memoryBytes what it held then
 */
public record StartCost(long startMicros, long memoryBytes) {
  /** For a function of which no instance has started. */
  public static final StartCost ASSUMED = new StartCost(1_000_000, 0);
}
