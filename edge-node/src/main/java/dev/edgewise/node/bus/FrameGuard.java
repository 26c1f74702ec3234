package dev.edgewise.node.bus;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.access.Lobby;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.NetSocket;
import java.util.List;

/**
 * Stands before the bridge, which would buffer any frame and any number of unread answers, and
 * would log a malformed frame, token and all, in place of answering it.
 */
final class FrameGuard extends ByteToMessageDecoder {
  /**
   * Well above a request's limit, so that one a little too large gets a 413 and keeps its socket.
   */
  private static final int MAX_FRAME_BYTES = 2 * Wire.MAX_REQUEST_BYTES;

  private static final long MAX_UNREAD_BYTES = 32 << 20;
  private static final int MAX_ANSWERS_PER_WRITE = 64;

  private final Lobby lobby;
  private boolean refused;
  private long unfinishedBytes;
  private long unreadBytes;

  private FrameGuard(Lobby lobby) {
    this.lobby = lobby;
  }

  /** Returns the socket for the bridge to use. */
  static NetSocket install(NetSocket socket, Lobby lobby) {
    ChannelHandlerContext bridge = ((NetSocketInternal) socket).channelHandlerContext();
    FrameGuard guard = new FrameGuard(lobby);
    // The answers of one turn of the loop leave in one write.
    bridge
        .pipeline()
        .addBefore(bridge.name(), null, new FlushConsolidationHandler(MAX_ANSWERS_PER_WRITE, true));
    bridge.pipeline().addBefore(bridge.name(), null, guard);
    ChannelHandlerContext context = bridge.pipeline().context(guard);
    lobby.enter(context);
    return CountedSocket.of(socket, change -> guard.countUnread(context, change));
  }

  private void countUnread(ChannelHandlerContext context, long change) {
    unreadBytes += change;
    if (unreadBytes > MAX_UNREAD_BYTES) {
      refused = true;
      lobby.hangUp(context);
    } else {
      lobby.weigh(context, unfinishedBytes + unreadBytes);
    }
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (refused) {
      in.skipBytes(in.readableBytes());
    } else if (in.readableBytes() >= Integer.BYTES) {
      long length = in.getUnsignedInt(in.readerIndex());
      if (length > MAX_FRAME_BYTES) {
        refuse(
            context,
            413,
            "a frame starts with its length in four bytes, and this one is over the limit of "
                + new ByteSize(MAX_FRAME_BYTES));

      } else if (in.readableBytes() >= Integer.BYTES + length) {
        unfinishedBytes = 0;
        pass(context, in.readSlice(Integer.BYTES + (int) length), out);
      } else {
        unfinishedBytes = in.readableBytes();
        lobby.weigh(context, unfinishedBytes + unreadBytes);
      }
    }
  }

  private void pass(ChannelHandlerContext context, ByteBuf frame, List<Object> out) {
    try {
      FrameHead head = FrameHead.read(frame.slice().skipBytes(Integer.BYTES));
      out.add(frame.retain());
      lobby.show(context, FrameHead.authorization(head.headers()));
    } catch (IllegalArgumentException malformed) {
      refuse(context, 400, String.valueOf(malformed.getMessage()));
    }
  }

  private void refuse(ChannelHandlerContext context, int status, String detail) {
    refused = true;
    byte[] json =
        new JsonObject()
            .put("type", "err")
            .put("failureCode", status)
            .put("message", detail)
            .toBuffer()
            .getBytes();
    var unused =
        context
            .writeAndFlush(Unpooled.buffer().writeInt(json.length).writeBytes(json))
            .addListener(ChannelFutureListener.CLOSE);
  }
}
