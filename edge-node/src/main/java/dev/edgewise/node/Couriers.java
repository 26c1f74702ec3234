package dev.edgewise.node;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.calls.Envelope;
import dev.edgewise.node.calls.EnvelopeDecoder;
import dev.edgewise.node.config.NodeConfig;
import dev.edgewise.node.fleet.Affiliation;
import dev.edgewise.node.link.Links;
import dev.edgewise.node.peers.Frame;
import dev.edgewise.node.protocol.BoardEntry;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.site.SiteBus;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Seals each envelope and sends it by the site's bus or a link, and opens those that arrive. */
final class Couriers {
  /** A neighbour that has left the board this long is tried by the links instead. */
  private static final long ON_BOARD_MICROS = 3_000_000;

  private record Neighbour(BoardEntry entry, long seenAt) {}

  private final String self;
  private final Loop loop;
  private final Affiliation affiliation;
  private final SiteBus bus;
  private final @Nullable Links links;
  private final long emulatedDelayMicros;
  private final Map<String, Neighbour> neighbours = new HashMap<>();

  Couriers(
      NodeConfig config, Loop loop, Affiliation affiliation, SiteBus bus, @Nullable Links links) {
    this.self = config.name();
    this.loop = loop;
    this.affiliation = affiliation;
    this.bus = bus;
    this.links = links;
    this.emulatedDelayMicros = Durations.toMicros(config.emulatedLinkDelay());
  }

  /** Notes an entry on the site's board, and returns whether its node is trusted. */
  boolean seenOnBoard(BoardEntry entry) {
    String name = entry.profile().name();
    boolean trusted = affiliation.trusts(name);
    Neighbour known = neighbours.get(name);
    if (trusted
        && (known == null
            || entry.isNewerThan(known.entry())
            || (isStale(known) && !entry.profile().equals(known.entry().profile())))) {
      neighbours.put(name, new Neighbour(entry, loop.nowMicros()));
    }
    return trusted;
  }

  /** Sends this node's entry to a member, unless they share a board. */
  void postAbroad(String node, BoardEntry entry, boolean subscribes) {
    if (goesByLink(node)) {
      send(new Envelope(self, node, new Envelope.Posted(entry, subscribes)));
    }
  }

  void sendFrame(String node, Frame frame) {
    send(new Envelope(self, node, new Envelope.Framed(frame)));
  }

  void send(Envelope envelope) {
    if (emulatedDelayMicros == 0) {
      route(envelope);
    } else {
      loop.after(emulatedDelayMicros, () -> route(envelope));
    }
  }

  /** Returns the envelope if the claimed sender really sealed it for this node. */
  Optional<Envelope> open(String from, byte[] sealed) {
    return affiliation
        .sealWith(from)
        .flatMap(seal -> seal.open(sealed))
        .flatMap(EnvelopeDecoder::decode)
        .filter(envelope -> from.equals(envelope.from()) && self.equals(envelope.to()));
  }

  private void route(Envelope envelope) {
    String to = envelope.to();
    Neighbour neighbour = neighbours.get(to);
    affiliation
        .sealWith(to)
        .ifPresent(
            seal -> {
              if (links != null && goesByLink(to)) {
                boolean heartbeat =
                    envelope.body() instanceof Envelope.Framed framed
                        && framed.frame().messages().isEmpty();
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
