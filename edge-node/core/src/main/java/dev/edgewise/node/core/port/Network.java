package dev.edgewise.node.core.port;

import dev.edgewise.node.model.peer.Envelope;

/** Sends envelopes without blocking. It may lose, repeat, delay or reorder them. */
public interface Network {
  /** It may skip an {@link Envelope.Posted} for a node that reads the same board. */
  void send(String node, Envelope envelope);
}
