package dev.edgewise.algorithms.ondisc.internal;

/**
 * What one job has shown of its class: its draw lasted from one age to another, and may have ended
 * there.
 */
public record Observation(SizeClass sizeClass, double from, double to, boolean ended) {}
