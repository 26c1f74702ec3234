package dev.edgewise.learning.uplink;

import java.util.List;
import java.util.SplittableRandom;

/** The chances of 0, 1, 2 and so on. */
public record Distribution(List<Double> chances) {
  private static final int MAX_OUTCOMES = 1_000;

  /** Thirds that were typed as 0.333 pass, and are then scaled. */
  private static final double TOLERANCE = 0.002;

  public Distribution {
    Pico.checkRange("the number of probabilities", chances.size(), 1, MAX_OUTCOMES);
    double sum = chances.stream().mapToDouble(Double::doubleValue).sum();
    if (!(Math.abs(sum - 1) <= TOLERANCE) || chances.stream().anyMatch(chance -> chance < 0)) {
      throw new IllegalArgumentException(
          "probabilities cannot be negative and must add up to 1, unlike " + chances);
    }
    chances = chances.stream().map(chance -> chance / sum).toList();
  }

  static Distribution of(Double... chances) {
    return new Distribution(List.of(chances));
  }

  /** Packets that come two at a time, at this mean rate. */
  public static Distribution pairs(double rate) {
    if (!(rate >= 0 && rate <= 2)) {
      throw new IllegalArgumentException("rate must be from 0 to 2, not " + rate);
    }
    return of(1 - rate / 2, 0.0, rate / 2);
  }

  int size() {
    return chances.size();
  }

  double chance(int outcome) {
    return chances.get(outcome);
  }

  int draw(SplittableRandom random) {
    double left = random.nextDouble();
    int outcome = 0;
    while (outcome < size() - 1 && left >= chance(outcome)) {
      left -= chance(outcome++);
    }
    return outcome;
  }
}
