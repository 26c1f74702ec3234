package dev.edgewise.algorithms.ondisc.simulation;

/** An uninterrupted run of a job. Job and server are indexes; times are {@link Speed} steps. */
public record Piece(int job, int server, long start, long end) {}
