package dev.edgewise.node.transport.tunnel;

import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.transport.fleet.FleetMember;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;

/**
 * Sends messages to fleet members so that whoever carries them cannot read, forge or replay them.
 * Best effort, and on the node's loop.
 */
public final class Tunnels {
  /* TLS itself detects a gap, since the next record fails to decrypt. The receiver then answers
   * with a reset, as it does for a tunnel that it does not know, and the next message opens a new
   * one. Heartbeats have their own tunnel, because the records of one cannot overtake each other.
   *
   * Both ends may open a tunnel at once. Each keeps both and sends on the newer. So the table holds
   * at most four tunnels for each member of the roster. */

  private static final long SWEEP_MICROS = 500_000;

  /** What all tunnels use. The buffer is large enough for any TLS record. */
  record Shared(
      Loop loop, Function<Runnable, Future<?>> workers, SSLContext tls, ByteBuffer buffer) {}

  /**
   * A place for one tunnel in the table. It includes the peer's public key, so that a tunnel is no
   * longer found once the roster drops that key.
   */
  record Slot(String peer, PublicKey key, boolean heartbeats, boolean outgoing) {}

  private final FleetMember self;
  private final Shared shared;
  private final BiConsumer<String, byte[]> receiver;
  private final SecureRandom ids = new SecureRandom();
  private final Map<Slot, Tunnel> tunnels = new HashMap<>();

  /**
   * Hands each message that arrives to the receiver, with its proven sender.
   *
   * @param workers runs a step of a handshake off the loop, and completes on it
   */
  public Tunnels(
      FleetMember self,
      Loop loop,
      Function<Runnable, Future<?>> workers,
      BiConsumer<String, byte[]> receiver) {
    this.self = self;
    this.shared =
        new Shared(loop, workers, self.mutualTls().context(), ByteBuffer.allocate(64 << 10));
    this.receiver = receiver;
  }

  public static Function<Runnable, Future<?>> workersOf(Context context) {
    return task -> context.executeBlocking(Executors.callable(task), false);
  }

  public void send(String peer, byte[] message, boolean heartbeat, Segment.Carrier carrier) {
    PublicKey key = keyOf(peer).orElse(null);
    if (key == null) {
      return;
    }
    Slot own = new Slot(peer, key, heartbeat, true);
    find(peer, key, heartbeat)
        .filter(Tunnel::isUsable)
        .max(Comparator.comparingLong(Tunnel::openedAtMicros))
        .or(() -> Optional.ofNullable(tunnels.get(own)).filter(Tunnel::delaysNextHandshake))
        .orElseGet(() -> open(own, ids.nextLong(), carrier))
        .send(message, carrier);
  }

  /**
   * Takes a segment that claims to be from the peer, with the way by which it came. TLS decrypts
   * its records in place.
   */
  public void receive(String peer, Segment segment, Segment.Carrier back) {
    PublicKey key = keyOf(peer).orElse(null);
    if (key == null) {
      return;
    }
    Optional<Tunnel> known =
        find(peer, key, segment.heartbeats()).filter(any -> any.id() == segment.tunnel()).findAny();
    Slot incoming = new Slot(peer, key, segment.heartbeats(), false);
    if (known.isPresent()) {
      known.get().receive(segment, back);
    } else if (segment.first()) {
      // One handshake at a time for each slot, which bounds the workers' queue.
      if (Optional.ofNullable(tunnels.get(incoming)).filter(Tunnel::isOnWorker).isEmpty()) {
        open(incoming, segment.tunnel(), back).receive(segment, back);
      }
    } else if (!segment.isReset()) {
      back.send(Segment.reset(segment.tunnel(), segment.heartbeats()), true);
    }
  }

  private Optional<PublicKey> keyOf(String peer) {
    return self.certificateOf(peer).map(X509Certificate::getPublicKey);
  }

  private Stream<Tunnel> find(String peer, PublicKey key, boolean heartbeats) {
    return Stream.of(true, false)
        .map(outgoing -> tunnels.get(new Slot(peer, key, heartbeats, outgoing)))
        .filter(Objects::nonNull);
  }

  private Tunnel open(Slot slot, long id, Segment.Carrier carrier) {
    if (tunnels.isEmpty()) {
      shared.loop().after(SWEEP_MICROS, this::sweep);
    }
    Tunnel tunnel =
        new Tunnel(
            shared,
            slot,
            id,
            carrier,
            message ->
                // The roster may have changed while the message waited for the handshake.
                keyOf(slot.peer())
                    .filter(slot.key()::equals)
                    .ifPresent(listed -> receiver.accept(slot.peer(), message)));
    tunnels.put(slot, tunnel);
    tunnel.start();
    return tunnel;
  }

  private void sweep() {
    tunnels.values().removeIf(Tunnel::isExpired);
    if (!tunnels.isEmpty()) {
      shared.loop().after(SWEEP_MICROS, this::sweep);
    }
  }
}
