package dev.edgewise.learning.advice;

import java.util.Locale;

/** What a search makes small. */
public enum Objective {
  COST,
  /** Cost times run time, for those who would pay twice as much to wait half as long. */
  COST_TIME;

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  double score(Configuration configuration, double seconds) {
    return configuration.cost(seconds) * (this == COST ? 1 : seconds);
  }
}
