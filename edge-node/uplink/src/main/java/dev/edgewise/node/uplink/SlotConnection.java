package dev.edgewise.node.uplink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.server.service.RequestReader;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.TooLongFrameException;
import io.vertx.core.Context;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One client of the slot port. Its token is checked on the node's loop, at first and then each
 * second.
 */
final class SlotConnection extends SimpleChannelInboundHandler<ByteBuf> {
  private static final long RECHECK_MICROS = 1_000_000;

  /** The context is the node's loop's. */
  record Parts(Loop loop, Context context, Tokens tokens, PicoController picos) {}

  private record Admission(Caller caller, List<String> picos) {}

  private final SocketChannel channel;
  private final Parts parts;
  private boolean greeted;
  private volatile boolean refused;
  private volatile @Nullable Admission admission;

  SlotConnection(SocketChannel channel, Parts parts) {
    this.channel = channel;
    this.parts = parts;
  }

  boolean isAdmitted() {
    return admission != null;
  }

  /** Below TLS, which would wait for a client that reads nothing. */
  void close() {
    refused = true;
    var unused = channel.pipeline().firstContext().close();
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
    Admission admitted = admission;
    if (refused) {
      return;
    }
    if (!channel.isWritable()) {
      close();
    } else if (admitted != null) {
      decide(
          admitted,
          Refusals.ifMalformed(() -> SlotFrames.Reports.read(frame, admitted.picos().size())));
    } else if (greeted) {
      throw new EdgewiseException(400, "wait for the answer to the first frame");
    } else {
      greeted = true;
      SlotFrames.Hello hello =
          RequestReader.bind(ByteBufUtil.getBytes(frame), SlotFrames.Hello.class);
      parts.context().runOnContext(due -> admit(hello));
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof TooLongFrameException) {
      refuse(
          new EdgewiseException(
              413,
              "a frame starts with its length in four bytes, which may be at most "
                  + SlotFrames.MAX_BYTES));
    } else if (cause instanceof IOException || cause instanceof DecoderException) {
      close();
    } else {
      refuse(Refusals.of(cause));
    }
  }

  private void admit(SlotFrames.Hello hello) {
    try {
      Caller caller =
          parts
              .tokens()
              .authorize(
                  "Bearer " + hello.token(),
                  Action.SUBMIT,
                  new Caller.Channel("uplink", channel.remoteAddress().getHostString()));
      parts.picos().checkGroup(caller, hello.picos());
      admission = new Admission(caller, hello.picos());
      answer(out -> {});
      recheck(caller);
    } catch (EdgewiseException refusal) {
      refuse(refusal);
    }
  }

  private void recheck(Caller caller) {
    if (parts.tokens().isRevoked(caller)) {
      refuse(new EdgewiseException(401, "the token has been revoked"));
    } else if (channel.isOpen()) {
      parts.loop().after(RECHECK_MICROS, () -> recheck(caller));
    }
  }

  private void decide(Admission admitted, SlotFrames.Reports frame) {
    parts
        .picos()
        .decide(
            admitted.caller(),
            admitted.picos(),
            frame,
            grants -> answer(new SlotFrames.Grants(frame.slot(), grants)::write));
  }

  private void answer(Consumer<ByteBuf> content) {
    var unused = channel.writeAndFlush(frame(SlotFrames.OK, content), channel.voidPromise());
  }

  private void refuse(EdgewiseException refusal) {
    refused = true;
    var unused =
        channel
            .writeAndFlush(
                frame(refusal.status(), out -> out.writeCharSequence(refusal.getMessage(), UTF_8)))
            .addListener(ChannelFutureListener.CLOSE);
  }

  private ByteBuf frame(int status, Consumer<ByteBuf> content) {
    return SlotFrames.frame(
        channel.alloc().ioBuffer(), out -> content.accept(out.writeInt(status)));
  }
}
