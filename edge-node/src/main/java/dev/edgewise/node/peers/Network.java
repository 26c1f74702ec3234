package dev.edgewise.node.peers;

/** Sends frames without blocking. It may lose, repeat, delay or reorder them. */
public interface Network {
  void send(String node, Frame frame);
}
