package dev.edgewise.cli.options;

/** What {@code --sizes} tells live nodes of a job that a command submits. */
public enum LiveSizes {
  /** Its kind, and no estimate. */
  HIDDEN,
  /** Its size, as its estimate. */
  EXACT
}
