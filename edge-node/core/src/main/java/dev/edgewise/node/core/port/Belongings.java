package dev.edgewise.node.core.port;

import org.jspecify.annotations.Nullable;

/** Something besides its jobs that a draining node hands to another. */
public interface Belongings {
  /** The first protocol whose nodes take more than jobs. */
  int PROTOCOL = 3;

  /**
   * Called on the loop, and again after each refusal, perhaps with another heir.
   *
   * @param heir null if no node is up that could take them
   */
  void handTo(@Nullable String heir, Reply<Boolean> durable);
}
