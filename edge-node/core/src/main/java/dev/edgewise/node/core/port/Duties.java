package dev.edgewise.node.core.port;

import dev.edgewise.node.model.journal.Notes;
import java.util.Set;

/**
 * What a node does for its whole fleet, which its standby copies and takes over with its jobs. All
 * calls are on the loop.
 */
public interface Duties {
  Duties NONE = new Duties() {};

  /** Names the topics of the notes that hold the duties' state. */
  default Set<String> topics() {
    return Set.of();
  }

  /** Such a node is preferred as the standby, and no other is sent those notes. */
  default boolean canPassTo(String node) {
    return false;
  }

  /** While in doubt, this node cannot tell whether its standby has taken over. */
  default void inDoubt(boolean doubt) {}

  /**
   * Takes the notes of a node that this one takes over from. They may be of other topics too, and a
   * restart may repeat the call.
   */
  default void inherit(String from, Notes notes, Reply<Boolean> durable) {
    durable.ok(true);
  }
}
