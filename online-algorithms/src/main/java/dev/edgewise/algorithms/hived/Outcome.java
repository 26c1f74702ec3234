package dev.edgewise.algorithms.hived;

import java.util.List;

/** The answer to a request. */
public sealed interface Outcome {
  /** Returns one clause for the gang's owner. It names no other tenant and no other gang. */
  String reason();

  /** The devices are the gang's until it is released. */
  record Bind(Allocation allocation, String reason) implements Outcome {}

  /**
   * The devices are reserved. Stop each victim as a whole, release it, and ask again. Until then a
   * higher priority or a bad node may take the reservation away.
   *
   * @param victims the ids of the gangs that still run there
   */
  record Preempt(Allocation reserved, List<String> victims, String reason) implements Outcome {
    public Preempt {
      victims = List.copyOf(victims);
    }
  }

  /** Nothing is held. Ask again when a gang has been released or a node's health has changed. */
  record Wait(String reason) implements Outcome {}

  /** Nothing is held, and waiting will not help. */
  record Never(String reason) implements Outcome {}
}
