package dev.edgewise.learning.uplink.internal;

/** Judges from the owner's recent answers whether a group should stake its permits or keep them. */
final class Staking {
  /** A late answer costs a slot its permits, and two large groups gain only about a twentieth. */
  private static final double STOP_ABOVE = 0.05;

  private static final double START_BELOW = 0.02;
  private static final double SLOTS_REMEMBERED = 128;

  final long id;
  Runnable cancelTimer = () -> {};
  private long sequence;
  private long dueAt;
  private boolean answered;
  private boolean answeredInTime = true;
  private boolean shared;
  private boolean punctual;
  private double lateShare = 1.5 * START_BELOW;

  Staking(long id) {
    this.id = id;
  }

  /** Closes the account of the last stake, and returns the next one's sequence. */
  long begin(long dueAt) {
    lateShare += ((answeredInTime ? 0 : 1) - lateShare) / SLOTS_REMEMBERED;
    punctual = lateShare < (punctual ? STOP_ABOVE : START_BELOW);
    this.dueAt = dueAt;
    answered = false;
    answeredInTime = false;
    return ++sequence;
  }

  /** Nobody waits for a probe, so the next slot may come while its answer is still in time. */
  boolean awaitsProbe(long now) {
    return sequence > 0 && !isWorthwhile() && !answered && now <= dueAt;
  }

  boolean isWorthwhile() {
    return punctual && shared;
  }

  /** Returns whether this is the first answer to the latest stake. */
  boolean hear(Share share, long now) {
    if (share.group() != id || share.sequence() != sequence || answered) {
      return false;
    }
    answered = true;
    answeredInTime = now <= dueAt;
    shared = share.shared();
    return true;
  }
}
