package dev.edgewise.node.transport.link;

import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.transport.trust.Authority;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetSocket;
import io.vertx.core.parsetools.RecordParser;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One TLS connection, cut into frames, and what its other end has told us. On the node's loop. */
final class Link {
  private static final Logger LOG = LoggerFactory.getLogger(Link.class);
  private static final int MAX_STRANGERS_FRAME_BYTES = 16 << 10;
  private static final int MAX_UNSENT_BYTES = 4 << 20;

  /** Null for a node that has come to enrol. */
  final @Nullable X509Certificate certificate;

  final String peer;
  final long openedAt;

  boolean admitted;
  boolean askedToEnrol;
  long heardAt;
  long rosterVersionSent;
  Set<String> reach = Set.of();
  List<String> reachSent = List.of();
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
    this.bulk = new BulkQueue(loop, frame -> socket.write(frame.encode()));
    this.certificate = shownBy(socket);
    this.peer = certificate == null ? "" : Authority.nameIn(certificate);
    this.openedAt = loop.nowMicros();
    this.heardAt = openedAt;
  }

  void start(Consumer<LinkFrame> receiver, Runnable closeListener) {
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
          heardAt = loop.nowMicros();
          if (!closed) {
            parser.handle(bytes);
          }
        });
  }

  /** Drops the frame if too much is unsent already; sessions send again what matters. */
  boolean send(LinkFrame frame) {
    if (frame.message() instanceof LinkMessage.NewRoster
        || (frame.message() instanceof LinkMessage.Parcel parcel && !parcel.urgent())) {
      return !closed && bulk.send(frame);
    }
    boolean room = !closed && !socket.writeQueueFull();
    if (room) {
      socket.write(frame.encode());
    }
    return room;
  }

  boolean send(LinkMessage message) {
    return send(new LinkFrame(message));
  }

  void sendLast(LinkMessage message) {
    socket.write(new LinkFrame(message).encode()).onComplete(written -> close());
  }

  void close() {
    if (!closed) {
      closed = true;
      // Not the socket's own close, which would wait for writes that a dead link never takes.
      var unused = ((NetSocketInternal) socket).channelHandlerContext().close();
      onClose.run();
    }
  }

  private void read(Buffer piece, RecordParser parser, Consumer<LinkFrame> receiver) {
    int next = atLength ? piece.getInt(0) : Integer.BYTES;
    if (next < Integer.BYTES
        || next > (certificate == null ? MAX_STRANGERS_FRAME_BYTES : LinkFrame.MAX_BYTES)) {
      throw new IllegalArgumentException("a frame of " + next + " bytes");
    }
    parser.fixedSizeMode(next);
    atLength = !atLength;
    if (atLength) {
      unwrap(LinkFrame.decode(piece)).ifPresent(receiver);
    }
  }

  private Optional<LinkFrame> unwrap(LinkFrame frame) {
    if (certificate != null && frame.message() instanceof LinkMessage.Taken taken) {
      bulk.taken(taken.bytes());
      return Optional.empty();
    }
    return certificate != null && frame.message() instanceof LinkMessage.Piece piece
        ? bulk.receive(piece, frame.tail())
        : Optional.of(frame);
  }

  private static @Nullable X509Certificate shownBy(NetSocket socket) {
    try {
      return (X509Certificate) socket.sslSession().getPeerCertificates()[0];
    } catch (SSLPeerUnverifiedException none) {
      return null;
    }
  }
}
