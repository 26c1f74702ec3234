package dev.edgewise.learning.advice;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Turns seeds into generators. */
final class Seeds {
  private Seeds() {}

  /** Mixed first, since the first draws of {@link Random} are alike for neighbouring seeds. */
  static Random random(long seed, long stream) {
    return new Random(
        new SplittableRandom(new SplittableRandom(seed).nextLong() + stream).nextLong());
  }

  static <T> List<T> shuffled(List<T> items, Random random) {
    List<T> shuffled = new ArrayList<>(items);
    Collections.shuffle(shuffled, random);
    return shuffled;
  }
}
