package dev.edgewise.algorithms.spin;

/** A gang in the queue. Plans hold on to these, and pass over those that have left. */
final class Waiting {
  final Gang gang;
  final long since;
  boolean planned;
  boolean left;

  Waiting(Gang gang, long since) {
    this.gang = gang;
    this.since = since;
  }
}
