package dev.edgewise.node.core.port;

import java.util.function.Supplier;

/** Runs computations that are too long for the node's loop, one at a time and in order. */
public interface BackgroundExecutor {
  /** The reply comes on the loop, never from inside this call. */
  <T> void run(Supplier<T> work, Reply<T> reply);
}
