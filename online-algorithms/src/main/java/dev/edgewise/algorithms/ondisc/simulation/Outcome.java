package dev.edgewise.algorithms.ondisc.simulation;

/**
 * How a policy did. Times and costs are in {@link Speed} steps. A job's slowdown is its response
 * time over the one it would have had alone on its best server.
 *
 * @param cost the total weighted response time
 * @param quoted the sum of the accepted quotes, which is the cost for OnDisc with no fairness share
 * @param jainIndex Jain's index of the slowdowns: 1 when all are equal, down to 1/n
 */
public record Outcome(
    long cost,
    long quoted,
    long medianResponse,
    long p99Response,
    double maxSlowdown,
    double jainIndex) {}
