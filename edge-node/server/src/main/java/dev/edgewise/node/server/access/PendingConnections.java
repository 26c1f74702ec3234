package dev.edgewise.node.server.access;

import dev.edgewise.api.EdgewiseException;
import io.netty.channel.ChannelHandlerContext;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The client connections that have yet to show a valid token. When they hold too much, the oldest
 * is closed, so strangers can neither fill the node's memory nor keep a new client out. On the
 * node's loop.
 */
public final class PendingConnections {
  public static final int MAX_CONNECTIONS = 1_024;

  private static final long MAX_BYTES = 16 << 20;

  private final Map<ChannelHandlerContext, Long> bytesByStranger = new LinkedHashMap<>();
  private long bytes;
  private @Nullable Tokens tokens;

  /** Until this is called, no token is valid. */
  public void checkWith(Tokens valid) {
    tokens = valid;
  }

  public void enter(ChannelHandlerContext connection) {
    bytesByStranger.put(connection, 0L);
    var unused = connection.channel().closeFuture().addListener(closed -> leave(connection));
    makeRoom();
  }

  /** Lets the connection out for good if this {@code Authorization} header is valid. */
  public void show(ChannelHandlerContext connection, @Nullable String authorization) {
    if (tokens != null && bytesByStranger.containsKey(connection)) {
      try {
        tokens.check(authorization);
        leave(connection);
      } catch (EdgewiseException refused) {
        if (!connection.channel().isWritable()) {
          // It goes on asking, and reads no answers.
          hangUp(connection);
        }
      }
    }
  }

  /** Counts what a stranger has sent of an unfinished request, and its unread answers. */
  public void weigh(ChannelHandlerContext connection, long held) {
    Long before = bytesByStranger.replace(connection, held);
    if (before != null) {
      bytes += held - before;
      makeRoom();
    }
  }

  private void makeRoom() {
    while (bytesByStranger.size() > MAX_CONNECTIONS || bytes > MAX_BYTES) {
      hangUp(bytesByStranger.keySet().iterator().next());
    }
  }

  /** Closes any connection at once, whatever is still unsent. */
  public void hangUp(ChannelHandlerContext connection) {
    leave(connection);
    // Below Vert.x and TLS, which would both go on reading while they wait for unread answers.
    if (connection.channel().isOpen()) {
      var unused = connection.pipeline().firstContext().close();
    }
  }

  private void leave(ChannelHandlerContext connection) {
    Long held = bytesByStranger.remove(connection);
    bytes -= held == null ? 0 : held;
  }
}
