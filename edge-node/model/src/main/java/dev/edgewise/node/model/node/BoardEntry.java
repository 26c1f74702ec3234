package dev.edgewise.node.model.node;

/** What one node publishes about itself. */
public record BoardEntry(NodeProfile profile, NodeLoad load) {
  /** Entries of different journals have no order, and neither is newer. */
  public boolean isNewerThan(BoardEntry other) {
    if (!profile.store().equals(other.profile.store())) {
      return false;
    }
    return profile.incarnation() == other.profile.incarnation()
        ? load.version() > other.load.version()
        : profile.incarnation() > other.profile.incarnation();
  }
}
