package dev.edgewise.node.protocol;

/** What one node publishes about itself. */
public record BoardEntry(NodeProfile profile, NodeLoad load) {
  public boolean isNewerThan(BoardEntry other) {
    return profile.incarnation() == other.profile.incarnation()
        ? load.version() > other.load.version()
        : profile.incarnation() > other.profile.incarnation();
  }
}
