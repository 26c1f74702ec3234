package dev.edgewise.learning.consolidation;

import java.util.List;

/** Decides migrations from the past alone. It neither keeps nor changes the arrays it is lent. */
public interface Policy {
  /** Takes each VM's utilisation in the slot that has just ended. */
  void observe(double[] utilisation);

  /** Returns the moves to make, in order, before the next slot. Something has been observed. */
  List<Move> decide(int[] placement);
}
