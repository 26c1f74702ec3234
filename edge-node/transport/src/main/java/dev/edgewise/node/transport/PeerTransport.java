package dev.edgewise.node.transport;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Network;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.peer.Envelope;
import dev.edgewise.node.model.peer.EnvelopeDecoder;
import dev.edgewise.node.model.peer.SessionFrame;
import dev.edgewise.node.transport.fleet.NodeIdentity;
import dev.edgewise.node.transport.link.Links;
import dev.edgewise.node.transport.site.SiteBus;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Seals each envelope and sends it by the site's bus or a link, and opens those that arrive. */
public final class PeerTransport implements Network {
  /** A neighbour that has left the board this long is tried by the links instead. */
  private static final long ON_BOARD_MICROS = 3_000_000;

  private record Neighbour(BoardEntry entry, long seenAt) {}

  private final Loop loop;
  private final NodeIdentity identity;
  private final SiteBus bus;
  private final @Nullable Links links;
  private final long emulatedDelayMicros;
  private final Map<String, Neighbour> neighbours = new HashMap<>();

  public PeerTransport(
      Duration emulatedDelay,
      Loop loop,
      NodeIdentity identity,
      SiteBus bus,
      @Nullable Links links) {

    this.loop = loop;
    this.identity = identity;
    this.bus = bus;
    this.links = links;
    this.emulatedDelayMicros = Durations.toMicros(emulatedDelay);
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

  /** Returns the envelope if the claimed sender really sealed it. */
  public Optional<Envelope> open(String from, byte[] sealed) {
    return identity
        .sealWith(from)
        .flatMap(seal -> seal.open(sealed))
        .flatMap(EnvelopeDecoder::decode);
  }

  private void route(String to, Envelope envelope) {
    Neighbour neighbour = neighbours.get(to);
    identity
        .sealWith(to)
        .ifPresent(
            seal -> {
              if (links != null && goesByLink(to)) {
                boolean heartbeat =
                    envelope instanceof SessionFrame frame && frame.messages().isEmpty();
                links.send(to, seal.close(envelope), heartbeat);
              } else if (neighbour != null) {
                bus.send(neighbour.entry().profile(), seal.close(envelope));
              }
            });
  }

  private boolean goesByLink(String node) {
    Neighbour neighbour = neighbours.get(node);
    return (neighbour == null || isStale(neighbour)) && links != null && links.reaches(node);
  }

  private boolean isStale(Neighbour neighbour) {
    return loop.nowMicros() - neighbour.seenAt() > ON_BOARD_MICROS;
  }
}
