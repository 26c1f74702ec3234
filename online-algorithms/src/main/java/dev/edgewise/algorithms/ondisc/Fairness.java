package dev.edgewise.algorithms.ondisc;

/**
 * The part of a server set aside for its oldest job, so that denser jobs cannot starve it. The
 * other paused jobs take turns in the same part of what is left.
 *
 * @param share the fraction of contended time that goes to the oldest job, from 0 up to but not 1
 * @param quantum how long each of its turns lasts, in the host's unit
 */
public record Fairness(double share, long quantum) {
  /** Plain highest residual density first. */
  public static final Fairness NONE = new Fairness(0, 1);

  public Fairness {
    if (!(share >= 0 && share < 1)) {
      throw new IllegalArgumentException(
          "the fairness share must be at least 0 and below 1, not " + share);
    }
    if (quantum < 1) {
      throw new IllegalArgumentException("the fairness quantum must be positive, not " + quantum);
    }
  }

  /** How long the oldest job is passed over before it has earned a turn. */
  long patience() {
    return share == 0
        ? Long.MAX_VALUE
        : Math.max(1, Math.round((double) quantum * (1 - share) / share));
  }
}
