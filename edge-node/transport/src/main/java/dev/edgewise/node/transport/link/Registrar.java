package dev.edgewise.node.transport.link;

import dev.edgewise.node.transport.fleet.Roster;
import io.vertx.core.Future;

/**
 * What the links of a coordinator's or a standby's node pass on to it. All calls come on that
 * node's loop, and must not block.
 */
public interface Registrar {
  /**
   * The reason with which a node refuses an enrolment while it is not acting as the coordinator.
   */
  String NOT_ACTING = "the node there is a standby, or cannot tell whether it still coordinates";

  /** Completes once the new member is durable. A failure's message is sent to it as the refusal. */
  Future<LinkMessage.Enrolled> enrol(LinkMessage.Enrol request);

  /** Records where a member is now. The member repeats this until the roster shows it. */
  void announce(String node, Roster.Contact contact);

  /**
   * Takes a genuine roster that has diverged from this node's, so that neither builds on the other.
   */
  void reconcile(Roster other);

  /** A standby or a coordinator says that this node has been revoked. */
  void revoked();
}
