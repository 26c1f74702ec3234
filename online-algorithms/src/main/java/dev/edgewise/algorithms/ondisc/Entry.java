package dev.edgewise.algorithms.ondisc;

/**
 * A job as a server's queue sees it.
 *
 * @param arrival its number in the order of arrival at that server, which is unique
 */
record Entry(long weight, long remaining, long arrival) {
  Entry withRemaining(long work) {
    return new Entry(weight, work, arrival);
  }
}
