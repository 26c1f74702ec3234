package dev.edgewise.node.transport.link;

import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.transport.fleet.Lineage;
import dev.edgewise.node.transport.trust.Authority;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetSocket;
import io.vertx.core.parsetools.RecordParser;
import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.function.Consumer;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One TLS connection, cut into frames, and what its other end has told us. On the node's loop. */
final class Link {
  private static final Logger LOG = LoggerFactory.getLogger(Link.class);
  private static final int MAX_ENROLMENT_FRAME_BYTES = 16 << 10;
  private static final int MAX_UNSENT_BYTES = 4 << 20;

  /** Null for a node that has come to enrol. */
  final @Nullable X509Certificate certificate;

  final String peer;
  final long openedAtMicros;

  /** Whether the other end runs the first release. Nothing that it sends is read. */
  final boolean outdated;

  boolean admitted;
  boolean askedToEnrol;
  long heardAtMicros;
  long rosterVersionSent;
  Lineage.@Nullable Stamp rosterAskedFor;
  LinkMessage.Neighbours neighbours = LinkMessage.Neighbours.NONE;
  LinkMessage.Neighbours neighboursSent = LinkMessage.Neighbours.NONE;
  LinkMessage.@Nullable DialReport dialReport;

  private final NetSocket socket;
  private final Loop loop;
  private final BulkQueue bulk;
  private boolean atLength = true;
  private boolean closed;
  private Runnable onClose = () -> {};

  Link(NetSocket socket, Loop loop) {
    this.socket = socket;
    this.loop = loop;
    this.bulk = new BulkQueue(loop, this::write);
    this.certificate = peerCertificate(socket);
    this.peer = certificate == null ? "" : Authority.nameIn(certificate);
    this.outdated = !Frames.PROTOCOL.equals(socket.applicationLayerProtocol());
    this.openedAtMicros = loop.nowMicros();
    this.heardAtMicros = openedAtMicros;
  }

  void start(Consumer<LinkMessage> receiver, Runnable closeListener) {
    onClose = closeListener;
    RecordParser parser = RecordParser.newFixed(Integer.BYTES);
    parser.handler(
        piece -> {
          try {
            if (!closed) {
              read(piece, parser, receiver);
            }
          } catch (RuntimeException e) {
            LOG.debug("Dropping the link from {}", socket.remoteAddress(), e);
            close();
          }
        });
    socket
        .setWriteQueueMaxSize(MAX_UNSENT_BYTES)
        .exceptionHandler(broken -> close())
        .closeHandler(done -> close());

    socket.handler(
        bytes -> {
          heardAtMicros = loop.nowMicros();
          if (!closed && !outdated) {
            parser.handle(bytes);
          }
        });
  }

  /** Sends a small message at once. Returns false, and drops it, if too much is unsent already. */
  boolean send(LinkMessage message) {
    boolean room = !closed && !socket.writeQueueFull();
    if (room) {
      write(message);
    }
    return room;
  }

  /** Like {@link #send(LinkMessage)}, but unless it is urgent it waits in the bulk queue. */
  boolean send(LinkMessage message, boolean urgent) {
    return urgent ? send(message) : !closed && bulk.send(message);
  }

  void sendLast(LinkMessage message) {
    write(message).onComplete(written -> close());
  }

  private Future<Void> write(LinkMessage message) {
    return socket.write(outdated ? Frames.encodeForFirstRelease(message) : Frames.encode(message));
  }

  void close() {
    if (!closed) {
      closed = true;
      // Not the socket's own close, which would wait for writes that a dead link never takes.
      var unused = ((NetSocketInternal) socket).channelHandlerContext().close();
      onClose.run();
    }
  }

  private void read(Buffer piece, RecordParser parser, Consumer<LinkMessage> receiver) {
    int next = atLength ? piece.getInt(0) : Integer.BYTES;
    if (next < 1 || next > (certificate == null ? MAX_ENROLMENT_FRAME_BYTES : Frames.MAX_BYTES)) {
      throw new IllegalArgumentException("a frame of " + next + " bytes");
    }
    parser.fixedSizeMode(next);
    atLength = !atLength;
    if (atLength) {
      Frames.decode(piece).flatMap(this::reassemble).ifPresent(receiver);
    }
  }

  private Optional<LinkMessage> reassemble(LinkMessage message) {
    if (certificate != null && message instanceof LinkMessage.Ack ack) {
      bulk.acknowledged(ack.bytes());
      return Optional.empty();
    }
    return certificate != null && message instanceof LinkMessage.Chunk chunk
        ? bulk.receive(chunk)
        : Optional.of(message);
  }

  private static @Nullable X509Certificate peerCertificate(NetSocket socket) {
    try {
      return (X509Certificate) socket.sslSession().getPeerCertificates()[0];
    } catch (SSLPeerUnverifiedException none) {
      return null;
    }
  }
}
