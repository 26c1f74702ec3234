package dev.edgewise.learning.colocation;

import java.util.Locale;

/** How the next job is picked from the head of a queue. */
public enum Rule {
  /** By preferences between single jobs. */
  MARY,
  /** By preferences between groups, and from a group that is not running if there is one. */
  HUGO,
  /** Hugo, with a bound on how often a job is passed over. */
  HUGO_STAR,
  FIFO;

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
