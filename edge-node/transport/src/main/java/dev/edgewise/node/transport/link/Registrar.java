package dev.edgewise.node.transport.link;

import dev.edgewise.node.transport.fleet.Roster;
import io.vertx.core.Future;

/** What links ask of the fleet's coordinator or a standby, on its own node and its loop. */
public interface Registrar {
  /** How a node that is not the coordinator now refuses to enrol one. */
  String NOT_ACTING = "the node there is a standby, or cannot tell whether it still coordinates";

  Future<LinkMessage.Enrolled> enrol(LinkMessage.Enrol request);

  /** Records where a member is now. */
  void announce(String node, Roster.Contact contact);

  /** Takes a genuine roster that did not go into this node's, and that cannot replace it either. */
  void reconcile(Roster other);

  /** A standby or a coordinator says that this node has been revoked. */
  void revoked();
}
