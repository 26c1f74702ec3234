package dev.edgewise.algorithms.ondisc;

/**
 * What a job would ask of one server. Times are in the host's unit.
 *
 * @param weight the cost of each unit of the job's response time
 * @param work the time it needs on that server
 * @param upload the time it takes to get there
 * @param download the time its result takes to come back
 */
public record Demand(long weight, long work, long upload, long download) {
  public Demand {
    if (weight < 1 || work < 1 || upload < 0 || download < 0) {
      throw new IllegalArgumentException(
          "weight %d and work %d must be positive, and delays %d and %d not negative"
              .formatted(weight, work, upload, download));
    }
  }
}
