package dev.edgewise.node.core.port;

import org.jspecify.annotations.Nullable;

/** Something besides its jobs that a draining node hands to another. */
public interface Belongings {
  /** Returns the first protocol whose nodes take them. Before 3, nodes took only jobs. */
  default int protocol() {
    return 3;
  }

  /** Returns whether they are complete only once the node's last attempt has ended. */
  default boolean growWithAttempts() {
    return false;
  }

  /**
   * Called on the loop, and again after each refusal, perhaps with another heir.
   *
   * @param heir null if no node is up that could take them
   */
  void handTo(@Nullable String heir, Reply<Boolean> durable);
}
