package dev.edgewise.node.content;

import dev.edgewise.cache.store.Chunk;
import dev.edgewise.cache.store.ChunkStore;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.learning.forecast.TransferRates;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.support.Calls;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Which node holds how much of which object. It may be stale. On the node's loop. */
final class CacheDirectory {
  private static final int OBJECTS_LISTED = 1_024;
  private static final long TICK_MICROS = 250_000;
  private static final long REFRESH_MICROS = 4_000_000;
  private static final long SHARE_MICROS = 1_000_000;

  /** A node that is up and holds some of an object. */
  record Holder(String node, boolean otherSite, long bytes) {}

  /** What a node of another site was last told. */
  private record Announced(long incarnation, long changes) {}

  private final Peers peers;
  private final Calls calls;
  private final Loop loop;
  private final ChunkStore chunks;
  private final CacheStats stats;
  private final Map<String, ContentQuery.Holdings> entries = new HashMap<>();
  private final Map<String, Long> heardAtMicros = new HashMap<>();
  private final Map<String, Announced> announced = new HashMap<>();
  private Map<String, Long> listed = Map.of();
  private long listedChanges;
  private long serial;
  private long refreshAtMicros;
  private long shareAtMicros;

  CacheDirectory(Peers peers, Calls calls, Loop loop, ChunkStore chunks, CacheStats stats) {
    this.peers = peers;
    this.calls = calls;
    this.loop = loop;

    this.chunks = chunks;
    this.stats = stats;
  }

  /** Keeps this node's entry on the site's board, and at the nodes of other sites. */
  void publishTo(Consumer<ContentQuery.Holdings> board) {
    loop.after(TICK_MICROS, () -> publishTo(board));
    long now = loop.nowMicros();
    if (chunks.changes() != listedChanges) {
      listedChanges = chunks.changes();
      listed = chunks.largestObjects(OBJECTS_LISTED);
      refreshAtMicros = 0;
    }
    if (now >= refreshAtMicros) {
      refreshAtMicros = now + REFRESH_MICROS;
      board.accept(own());
      entries.keySet().removeIf(node -> peers.profileOf(node).isEmpty());
      heardAtMicros.keySet().retainAll(entries.keySet());
      announced.keySet().removeIf(node -> peers.profileOf(node).isEmpty());
    }
    if (now >= shareAtMicros && listedChanges > 0) {
      shareAtMicros = now + SHARE_MICROS;
      peers.profilesUp().filter(peers::isInOtherSite).toList().forEach(this::tell);
    }
  }

  /** Takes another node's entry, and returns false if that node is not known here yet. */
  boolean learn(ContentQuery.Holdings entry) {
    ContentQuery.Holdings known = entries.get(entry.node());
    boolean ofAPeer =
        peers
            .profileOf(entry.node())
            .filter(peer -> peer.incarnation() == entry.incarnation())
            .isPresent();
    if (ofAPeer
        && (known == null
            || known.incarnation() != entry.incarnation()
            || known.serial() < entry.serial())) {
      entries.put(entry.node(), entry);
      heardAtMicros.put(entry.node(), loop.nowMicros());
    }
    return ofAPeer;
  }

  /** Returns the other nodes that hold some of an object: this site's first, then the fullest. */
  List<Holder> holders(String object) {
    return peers
        .profilesUp()
        .filter(peer -> bytesAt(peer, object) > 0)
        .map(node -> new Holder(node.name(), peers.isInOtherSite(node), bytesAt(node, object)))
        .sorted(Comparator.comparing(Holder::otherSite).thenComparing(holder -> -holder.bytes()))
        .toList();
  }

  /**
   * Returns how long an object would take to reach a node, each byte from the nearest place.
   *
   * @param size its size if known; otherwise it is taken to be as much as any node holds
   */
  Outlook transferMicros(ContentSource source, long size, NodeProfile to) {
    Optional<NodeProfile> storedAt =
        source instanceof ContentSource.Stored stored
            ? peers.profileOf(stored.node())
            : Optional.empty();
    if (storedAt.filter(node -> node.name().equals(to.name())).isPresent()) {
      return Outlook.assumed(0);
    }
    String object = source.key();
    long here = bytesAt(to, object);
    long inSite = here;
    long anywhere = here;
    for (NodeProfile node : Stream.concat(Stream.of(peers.self()), peers.profilesUp()).toList()) {
      inSite = Math.max(inSite, node.site().equals(to.site()) ? bytesAt(node, object) : 0);
      anywhere = Math.max(anywhere, bytesAt(node, object));
    }
    ContentQuery.Rates rates = ratesAt(to);
    TransferRates origin =
        storedAt
            .map(node -> node.site().equals(to.site()) ? rates.site() : rates.otherSite())
            .orElse(rates.origin());
    TransferRates beyond = rates.otherSite().bulk() <= origin.bulk() ? rates.otherSite() : origin;
    return rates
        .site()
        .timeFor(inSite - here, Chunk.BYTES)
        .plus(beyond.timeFor(anywhere - inSite, Chunk.BYTES))
        .plus(origin.timeFor(Math.max(0, size - anywhere), Chunk.BYTES))
        .times(1e-3)
        .olderBy(loop.nowMicros() - heardAtMicros.getOrDefault(to.name(), loop.nowMicros()));
  }

  private long bytesAt(NodeProfile node, String object) {
    if (peers.self().name().equals(node.name())) {
      return chunks.bytesOf(object);
    }
    ContentQuery.Holdings entry = entries.get(node.name());
    return entry == null || entry.incarnation() != node.incarnation()
        ? 0
        : entry.bytesByObject().getOrDefault(object, 0L);
  }

  private ContentQuery.Rates ratesAt(NodeProfile node) {
    ContentQuery.Holdings entry = entries.get(node.name());
    return peers.self().name().equals(node.name())
        ? stats.rates()
        : entry == null ? CacheStats.ASSUMED : entry.rates();
  }

  private ContentQuery.Holdings own() {
    NodeProfile self = peers.self();
    return new ContentQuery.Holdings(
        self.name(), self.incarnation(), ++serial, listed, stats.rates());
  }

  private void tell(NodeProfile peer) {
    String node = peer.name();
    Announced news = new Announced(peer.incarnation(), listedChanges);
    if (!news.equals(announced.put(node, news))) {
      calls.ask(node, new ContentQuery.Share(own())).onFailure(unheard -> announced.remove(node));
    }
  }
}
