package dev.edgewise.node.core;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.peer.Member;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Frees the runs of a home that has come back with a new disk, if no successor asks for them in
 * time.
 */
final class OrphanedRuns {
  private final Loop loop;
  private final RunOwners owners;
  private final MessageRouter router;
  private final long waitMicros;
  private final Map<Member, Long> orphanedAt = new HashMap<>();

  OrphanedRuns(Loop loop, RunOwners owners, MessageRouter router, Duration wait) {
    this.loop = loop;
    this.owners = owners;
    this.router = router;
    this.waitMicros = Durations.toMicros(wait);
  }

  /** Call it about once a second. */
  void tick() {
    Set<Member> homes =
        router
            .runs()
            .filter(owners::isOrphan)
            .map(Member::dispatcherOf)
            .collect(Collectors.toSet());
    orphanedAt.keySet().retainAll(homes);
    homes.removeIf(
        home ->
            loop.nowMicros() - orphanedAt.computeIfAbsent(home, first -> loop.nowMicros())
                < waitMicros);
    if (!homes.isEmpty()) {
      router.abandon(run -> owners.isOrphan(run) && homes.contains(Member.dispatcherOf(run)));
    }
  }
}
