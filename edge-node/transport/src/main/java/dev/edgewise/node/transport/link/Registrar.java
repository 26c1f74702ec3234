package dev.edgewise.node.transport.link;

import dev.edgewise.node.transport.fleet.Membership;
import dev.edgewise.node.transport.fleet.Roster;
import io.vertx.core.Future;

/** What links ask of the fleet's coordinator, on its own node and its loop. */
public interface Registrar {
  Future<Membership> enrol(LinkMessage.Enrol request);

  /** Records where a member is now. */
  void announce(String node, Roster.Contact contact);
}
