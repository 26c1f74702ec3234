package dev.edgewise.node.model.node;

/**
 * What a node has of one function.
 *
 * @param instances those that serve calls
 * @param readyInMicros if there are none, about how long a call would wait for one
 */
public record Warmth(int instances, long readyInMicros) {}
