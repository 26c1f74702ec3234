package dev.edgewise.algorithms.hived;

/**
 * Gives devices to gangs.
 *
 * <ol>
 *   <li>It belongs to one thread, and keeps no queue: the caller chooses whom to ask for next.
 *   <li>Asking again for a gang that holds devices changes nothing, and says where it stands.
 * </ol>
 */
public interface Allocator {
  Outcome request(GangRequest gang);

  /** Frees whatever the gang holds or has reserved. An unknown id is ignored. */
  void release(String gangId);
}
