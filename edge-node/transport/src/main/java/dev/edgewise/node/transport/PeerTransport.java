package dev.edgewise.node.transport;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Network;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.peer.Envelope;
import dev.edgewise.node.model.peer.EnvelopeDecoder;
import dev.edgewise.node.model.peer.SessionFrame;
import dev.edgewise.node.support.EventLoop;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.NodeIdentity;
import dev.edgewise.node.transport.link.Links;
import dev.edgewise.node.transport.site.SiteBus;
import dev.edgewise.node.transport.tunnel.Segment;
import dev.edgewise.node.transport.tunnel.Tunnels;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends each envelope by the site's bus or by a link, and proves the sender of each that arrives.
 * On the node's loop.
 */
public final class PeerTransport implements Network {
  /* The bus's TLS proves only that a sender has the site key. Outside a fleet, that is all there is
   * to prove. In a fleet a revoked node still has that key, so envelopes go through tunnels. */

  /** A neighbour that has not written to the board for this long is tried by the links instead. */
  private static final long ON_BOARD_MICROS = 3_000_000;

  private record Neighbour(BoardEntry entry, long seenAtMicros) {}

  private final Loop loop;
  private final NodeIdentity identity;
  private final SiteBus bus;
  private final @Nullable Links links;
  private final @Nullable Tunnels busTunnels;
  private final long emulatedDelayMicros;
  private final Map<String, Neighbour> neighbours = new HashMap<>();
  private BiConsumer<String, Envelope> receiver = (from, envelope) -> {};

  public PeerTransport(
      Duration emulatedDelay,
      EventLoop loop,
      NodeIdentity identity,
      SiteBus bus,
      @Nullable Links links) {
    this.loop = loop;
    this.identity = identity;
    this.bus = bus;
    this.links = links;
    this.emulatedDelayMicros = Durations.toMicros(emulatedDelay);
    this.busTunnels =
        identity instanceof FleetMember member
            ? new Tunnels(member, loop, Tunnels.workersOf(loop.context()), this::deliver)
            : null;
  }

  /**
   * Subscribes to the bus. Await it before writing to the board, or a first handshake may be lost.
   */
  public Future<Void> listen() {
    return bus.listen(
        (from, bytes) -> {
          if (busTunnels == null) {
            deliver(from.node(), bytes);
          } else {
            Codec.tryDecode(bytes, Segment.class)
                .ifPresent(segment -> busTunnels.receive(from.node(), segment, overBus(from)));
          }
        });
  }

  /** Names who gets the envelopes from now on. */
  public void start(BiConsumer<String, Envelope> core) {
    receiver = core;
  }

  /** Takes an encoded envelope whose sender is proven. */
  public void deliver(String from, byte[] bytes) {
    EnvelopeDecoder.decode(bytes).ifPresent(envelope -> receiver.accept(from, envelope));
  }

  /** Notes an entry on the site's board, and returns whether its node is trusted. */
  public boolean seenOnBoard(BoardEntry entry) {
    String name = entry.profile().name();
    boolean trusted = identity.trusts(name);
    Neighbour known = neighbours.get(name);
    if (trusted
        && (known == null
            || entry.isNewerThan(known.entry())
            || (isStale(known) && !entry.profile().equals(known.entry().profile())))) {
      neighbours.put(name, new Neighbour(entry, loop.nowMicros()));
    }
    return trusted;
  }

  @Override
  public void send(String node, Envelope envelope) {
    if (envelope instanceof Envelope.Posted && !goesByLink(node)) {
      return;
    }
    if (emulatedDelayMicros == 0) {
      route(node, envelope);
    } else {
      loop.after(emulatedDelayMicros, () -> route(node, envelope));
    }
  }

  private void route(String to, Envelope envelope) {
    Neighbour neighbour = neighbours.get(to);
    if (links != null && goesByLink(to)) {
      boolean heartbeat = envelope instanceof SessionFrame frame && frame.messages().isEmpty();
      links.send(to, Codec.encode(envelope), heartbeat);
    } else if (neighbour != null) {
      SiteBus.Address address = SiteBus.Address.of(neighbour.entry().profile());
      if (busTunnels == null) {
        bus.send(address, Codec.encode(envelope));
      } else {
        // The bus keeps one queue, so a second tunnel would not speed heartbeats.
        busTunnels.send(to, Codec.encode(envelope), false, overBus(address));
      }
    }
  }

  private Segment.Carrier overBus(SiteBus.Address to) {
    return (segment, urgent) -> {
      bus.send(to, Codec.encode(segment));
      return true;
    };
  }

  private boolean goesByLink(String node) {
    Neighbour neighbour = neighbours.get(node);
    return (neighbour == null || isStale(neighbour)) && links != null && links.reaches(node);
  }

  private boolean isStale(Neighbour neighbour) {
    return loop.nowMicros() - neighbour.seenAtMicros() > ON_BOARD_MICROS;
  }
}
