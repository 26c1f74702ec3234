package dev.edgewise.node.content;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.cache.policy.CachePolicy;
import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.policy.Decision;
import dev.edgewise.cache.policy.Group;
import dev.edgewise.cache.policy.PolicyName;
import dev.edgewise.cache.store.ChunkId;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one caching policy of a site. Of the site's caching nodes that are up, the first by name owns
 * it, so each part of a split site has an owner too. On the node's loop.
 */
final class SitePolicy {
  /*
   * A policy is made for fixed caches and costs. When either changes, a new term begins with a new
   * policy. Only the policy's counts are lost. ChunkStore says what becomes of older terms' chunks.
   */

  private static final long LEAST_TERM_MICROS = 600_000_000;
  private static final int DRIFT_FACTOR = 2;

  private record Term(
      long number,
      long sinceMicros,
      List<NodeProfile> caches,
      Costs costs,
      CachePolicy<ChunkId> policy) {}

  private final Peers peers;
  private final Loop loop;
  private final PolicyName name;
  private final SplittableRandom random = new SplittableRandom();
  private @Nullable Term term;

  SitePolicy(Peers peers, Loop loop, PolicyName name) {
    this.peers = peers;
    this.loop = loop;
    this.name = name;
  }

  /** Returns nothing if this node caches nothing. */
  Optional<String> owner() {
    return peers.self().cacheSlots() == 0 ? Optional.empty() : Optional.of(caches().get(0).name());
  }

  ContentQuery.Advice decide(ContentQuery.Decide request) {
    List<NodeProfile> caches = caches();
    int asker = caches.stream().map(NodeProfile::name).toList().indexOf(request.asker());
    if (asker < 0) {
      throw new EdgewiseException(503, request.asker() + " is not yet one of the site's caches");
    }
    Term current = termFor(caches, request.costs());
    Decision<ChunkId> decision = current.policy().request(asker, request.chunk());
    Integer holder =
        decision.fetch() == null ? decision.source() : Integer.valueOf(decision.fetch().cache());
    return new ContentQuery.Advice(
        holder == null ? null : caches.get(holder).name(),
        decision.fetch() != null,
        decision.fetch() == null ? null : decision.fetch().evicted(),
        current.number());
  }

  private Term termFor(List<NodeProfile> caches, Costs costs) {
    if (term == null
        || !term.caches().equals(caches)
        || (loop.nowMicros() - term.sinceMicros() > LEAST_TERM_MICROS
            && (drifted(term.costs().relay(), costs.relay())
                || drifted(term.costs().fetch(), costs.fetch())))) {
      Group group = new Group(caches.stream().map(NodeProfile::cacheSlots).toList(), costs);
      term =
          new Term(
              random.nextLong(),
              loop.nowMicros(),
              caches,
              costs,
              name.create(group, random.split()));
    }
    return term;
  }

  private static boolean drifted(long before, long now) {
    return Math.max(before, now) > DRIFT_FACTOR * Math.min(before, now);
  }

  private List<NodeProfile> caches() {
    return Stream.concat(Stream.of(peers.self()), peers.profilesUp())
        .filter(node -> !peers.isInOtherSite(node) && node.cacheSlots() > 0)
        .sorted(Comparator.comparing(NodeProfile::name))
        .toList();
  }
}
