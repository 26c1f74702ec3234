package dev.edgewise.node.model.copy;

/** How a majority has ended a {@link Term}. */
public enum Verdict {
  /** The home goes on without its standby. */
  RELEASE,
  /** The standby takes the home's jobs. */
  TAKE_OVER
}
