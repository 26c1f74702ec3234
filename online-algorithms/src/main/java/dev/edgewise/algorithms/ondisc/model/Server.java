package dev.edgewise.algorithms.ondisc.model;

/**
 * A place to run jobs.
 *
 * @param queue true for an edge server, which runs one job at a time; false for a cloud, which runs
 *     any number at once
 */
public record Server(String id, boolean queue) {}
