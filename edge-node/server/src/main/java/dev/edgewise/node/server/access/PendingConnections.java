package dev.edgewise.node.server.access;

import dev.edgewise.api.EdgewiseException;
import io.netty.channel.ChannelHandlerContext;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The client connections that have yet to show a valid token. When they hold too much, the oldest
 * is closed, so that clients without a token can neither fill the node's memory nor keep a new
 * client out. On the node's loop.
 */
public final class PendingConnections {
  public static final int MAX_CONNECTIONS = 1_024;

  private static final long MAX_BYTES = 16 << 20;

  private final Map<ChannelHandlerContext, Long> bytesByConnection = new LinkedHashMap<>();
  private long bytes;
  private @Nullable Tokens tokens;

  /** Until this is called, no token is valid. */
  public void checkWith(Tokens valid) {
    tokens = valid;
  }

  public void enter(ChannelHandlerContext connection) {
    bytesByConnection.put(connection, 0L);
    var unused = connection.channel().closeFuture().addListener(closed -> leave(connection));
    makeRoom();
  }

  /** Stops tracking the connection if this {@code Authorization} header is valid. */
  public void authenticate(ChannelHandlerContext connection, @Nullable String authorization) {
    if (tokens != null && bytesByConnection.containsKey(connection)) {
      try {
        tokens.check(authorization);
        leave(connection);
      } catch (EdgewiseException refused) {
        if (!connection.channel().isWritable()) {
          // It goes on asking, and reads no answers.
          close(connection);
        }
      }
    }
  }

  /** Counts what such a client has sent of an unfinished request, and its unread answers. */
  public void count(ChannelHandlerContext connection, long held) {
    Long before = bytesByConnection.replace(connection, held);
    if (before != null) {
      bytes += held - before;
      makeRoom();
    }
  }

  private void makeRoom() {
    while (bytesByConnection.size() > MAX_CONNECTIONS || bytes > MAX_BYTES) {
      close(bytesByConnection.keySet().iterator().next());
    }
  }

  /** Closes any connection at once, whatever is still unsent. */
  public void close(ChannelHandlerContext connection) {
    leave(connection);
    // Below Vert.x and TLS, which would both go on reading while they wait for unread answers.
    if (connection.channel().isOpen()) {
      var unused = connection.pipeline().firstContext().close();
    }
  }

  private void leave(ChannelHandlerContext connection) {
    Long held = bytesByConnection.remove(connection);
    bytes -= held == null ? 0 : held;
  }
}
