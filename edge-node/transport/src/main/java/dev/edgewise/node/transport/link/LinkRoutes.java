package dev.edgewise.node.transport.link;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The admitted links, and which of them leads to each node, directly or through one relay. */
final class LinkRoutes {
  private final Map<String, List<Link>> byPeer = new TreeMap<>();

  void add(Link link) {
    byPeer.computeIfAbsent(link.peer, none -> new ArrayList<>()).add(link);
  }

  void remove(Link link) {
    byPeer.computeIfPresent(
        link.peer, (same, links) -> links.remove(link) && links.isEmpty() ? null : links);
  }

  Set<String> neighbours() {
    return Set.copyOf(byPeer.keySet());
  }

  Stream<Link> links() {
    return byPeer.values().stream().flatMap(List::stream);
  }

  /**
   * Returns the newest link, since an older one may lead to a process that died without closing it.
   */
  Optional<Link> direct(String node) {
    return Optional.ofNullable(byPeer.get(node)).map(links -> links.get(links.size() - 1));
  }

  Optional<Link> toward(String node) {
    return direct(node)
        .or(
            () ->
                byPeer.keySet().stream()
                    .flatMap(relay -> direct(relay).stream())
                    .filter(link -> link.neighbours.reachable().contains(node))
                    .findFirst());
  }
}
