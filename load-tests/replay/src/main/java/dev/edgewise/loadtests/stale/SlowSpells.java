package dev.edgewise.loadtests.stale;

import java.util.SplittableRandom;

/** A server's speed over time: each spell is slow with a chance of one in four. */
record SlowSpells(double slowdown, long length, long seed) {
  static final SlowSpells NONE = new SlowSpells(1, Long.MAX_VALUE, 0);

  private static final int ONE_IN = 4;

  double slownessAt(long time) {
    long spell = new SplittableRandom(seed).nextLong() + time / length;
    return new SplittableRandom(spell).nextInt(ONE_IN) == 0 ? slowdown : 1;
  }

  long untilNext(long time) {
    return length - time % length;
  }
}
