package dev.edgewise.node.server.service;

import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says which nodes run a release that cannot work with this one. On the loop. */
public final class VersionNotes {
  private static final Logger LOG = LoggerFactory.getLogger(VersionNotes.class);
  private static final long CHECK_MICROS = 1_000_000;
  private static final int MAX_LOGGED = 4096;

  private final Peers peers;
  private final FleetService fleet;
  private final Loop loop;
  private final Set<String> logged = new HashSet<>();

  public VersionNotes(Peers peers, FleetService fleet, Loop loop) {
    this.peers = peers;
    this.fleet = fleet;
    this.loop = loop;
  }

  /** Logs each such node from now on. A node is logged again only after it has been up. */
  public void keepLogging() {
    loop.after(CHECK_MICROS, this::keepLogging);
    logged.removeIf(this::isUp);
    byNode()
        .forEach(
            (name, note) -> {
              if (logged.size() < MAX_LOGGED && logged.add(name)) {
                LOG.warn("The node {} {}, and counts as down until then", name, note);
              }
            });
  }

  /** Returns a new map, with the note of each such node. */
  Map<String, String> byNode() {
    Map<String, String> notes = new HashMap<>();
    fleet.outdatedNodes().forEach(name -> notes.put(name, "needs an upgrade"));
    for (Peer peer : peers.all()) {
      peer.versionObjection().ifPresent(note -> notes.put(peer.profile().name(), note));
    }
    // What was seen of a node before its upgrade lingers for some seconds.
    notes.keySet().removeIf(this::isUp);
    return notes;
  }

  private boolean isUp(String name) {
    return name.equals(peers.self().name()) || peers.named(name).filter(Peer::isUp).isPresent();
  }
}
