package dev.edgewise.node.core.port;

import dev.edgewise.node.model.peer.PeerMessage;

/**
 * Carries messages to other nodes, and between a node's own home and worker.
 *
 * <ol>
 *   <li>Within a session, messages arrive once and in order.
 *   <li>When a session ends its last messages may be lost, and none arrives in a later session.
 *   <li>Without a session a message is dropped, so both ends repeat what matters when one starts.
 * </ol>
 */
public interface PeerSender {
  void send(String node, PeerMessage message);
}
