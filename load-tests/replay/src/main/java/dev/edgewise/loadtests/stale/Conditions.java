package dev.edgewise.loadtests.stale;

import dev.edgewise.learning.forecast.Prediction;
import dev.edgewise.tables.input.Choices;

/**
 * What homes do not know, and how they allow for it.
 *
 * @param boardDelay the age of a summary when it reaches the homes, in mean job sizes
 * @param noise the deviation of the logarithm of an estimate over the true size
 * @param slowdown how many times slower the first server runs in its slow spells
 * @param caution how many deviations a quote adds to a forecast run time
 */
public record Conditions(
    double boardDelay, double noise, double slowdown, double caution, long seed) {
  public Conditions {
    Choices.within("--board-delay", boardDelay, 0, 10_000);
    Choices.within("--noise", noise, 0, 3);
    Choices.within("--slowdown", slowdown, 1, 100);
    Choices.within("--caution", caution, 0, Prediction.MAX_CAUTION);
  }

  /** Returns a sentence for people. */
  public String describe() {
    return "each edge server is a home; summaries arrive %s mean jobs old; noise %s; slowdown %s; caution %s."
        .formatted(boardDelay, noise, slowdown, caution);
  }
}
