package dev.edgewise.node.server.bus;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.access.PendingConnections;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetSocket;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One client's connection to the bridge: frames of a length and JSON, with limits both ways. */
final class FramedSocket extends ByteToMessageDecoder {
  /**
   * Well above a request's limit, so that one a little too large gets a 413 and keeps its socket.
   */
  private static final int MAX_FRAME_BYTES = 2 * Wire.MAX_REQUEST_BYTES;

  private static final long MAX_UNREAD_BYTES = 32 << 20;
  private static final int MAX_ANSWERS_PER_WRITE = 64;

  private final NetSocketInternal socket;
  private final PendingConnections pending;
  private boolean refused;
  private long unfinishedBytes;
  private long unreadBytes;

  FramedSocket(NetSocket socket, PendingConnections pending) {
    this.socket = (NetSocketInternal) socket;
    this.pending = pending;
  }

  /** The reader gets the JSON of each frame. */
  void start(Handler<byte[]> reader) {
    // The answers of one turn of the loop leave in one write.
    channel()
        .pipeline()
        .addBefore(
            channel().name(), null, new FlushConsolidationHandler(MAX_ANSWERS_PER_WRITE, true))
        .addBefore(channel().name(), null, this);
    socket.exceptionHandler(brokenOff -> {});
    socket.messageHandler(
        json -> {
          if (!refused) {
            reader.handle((byte[]) json);
          }
        });
    pending.enter(channel());
  }

  void authenticate(@Nullable String authorization) {
    pending.authenticate(channel(), authorization);
  }

  // Netty cannot count what is unsent, since Vert.x queues it ahead of the channel.
  Future<Void> write(Record frame) {
    byte[] json = Wire.bytes(frame);
    countUnread(json.length);
    return socket
        .write(Buffer.buffer(Integer.BYTES + json.length).appendInt(json.length).appendBytes(json))
        .andThen(sent -> countUnread(-json.length));
  }

  /** Says why, and hangs up. */
  void refuse(int status, String detail) {
    refused = true;
    write(BridgeServer.Refusal.of(null, status, detail)).onComplete(sent -> socket.close());
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (refused) {
      in.skipBytes(in.readableBytes());
    } else if (in.readableBytes() >= Integer.BYTES) {
      long length = in.getUnsignedInt(in.readerIndex());
      if (length > MAX_FRAME_BYTES) {
        refuse(
            413,
            "a frame starts with its length in four bytes, and this one is over the limit of "
                + new ByteSize(MAX_FRAME_BYTES));
      } else if (in.readableBytes() >= Integer.BYTES + length) {
        unfinishedBytes = 0;
        out.add(ByteBufUtil.getBytes(in.skipBytes(Integer.BYTES).readSlice((int) length)));
      } else {
        unfinishedBytes = in.readableBytes();
        pending.count(channel(), unfinishedBytes + unreadBytes);
      }
    }
  }

  private void countUnread(long change) {
    unreadBytes += change;
    if (unreadBytes > MAX_UNREAD_BYTES) {
      refused = true;
      pending.close(channel());
    } else {
      pending.count(channel(), unfinishedBytes + unreadBytes);
    }
  }

  private ChannelHandlerContext channel() {
    return socket.channelHandlerContext();
  }
}
