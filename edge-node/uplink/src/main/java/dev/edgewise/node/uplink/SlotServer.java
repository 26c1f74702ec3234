package dev.edgewise.node.uplink;

import dev.edgewise.node.server.feature.Feature;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.vertx.core.Future;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The slot port. It opens when the first pico attaches, and its sockets live on the {@link
 * SlotLoop}.
 */
final class SlotServer {
  private static final Logger LOG = LoggerFactory.getLogger(SlotServer.class);
  private static final int MAX_CONNECTIONS = 256;

  private final SlotLoop slots;
  private final Feature.Sockets sockets;
  private final int port;
  private final SlotConnection.Parts parts;

  /** The oldest first. */
  private final Map<Channel, SlotConnection> connections = new LinkedHashMap<>();

  private @Nullable Future<Integer> opened;

  SlotServer(SlotLoop slots, Feature.Sockets sockets, int port, SlotConnection.Parts parts) {
    this.slots = slots;
    this.sockets = sockets;
    this.port = port;
    this.parts = parts;
  }

  /** Returns the port's number, or fails. Call it on the node's loop, where it completes. */
  Future<Integer> open() {
    if (opened == null || opened.failed()) {
      opened =
          Future.fromCompletionStage(
                  CompletableFuture.completedFuture(port)
                      .thenComposeAsync(this::listen, slots.thread()),
                  parts.context())
              .onFailure(
                  failure ->
                      LOG.warn(
                          "Cannot open the slot port {} (uplink.port): {}",
                          port,
                          failure.getMessage()));
    }
    return opened;
  }

  /** Not on the node's loop, since setting up TLS takes long. */
  private CompletableFuture<Integer> listen(int number) {
    SslContext tls = sockets.certificate() == null ? null : tls(sockets.certificate());
    ChannelFuture bound =
        new ServerBootstrap()
            .group(slots.thread())
            .channel(NioServerSocketChannel.class)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childHandler(
                new ChannelInitializer<SocketChannel>() {
                  @Override
                  protected void initChannel(SocketChannel channel) {
                    accept(channel, tls);
                  }
                })
            .bind(sockets.forClients(), number);
    return SlotLoop.addressOf(bound).thenApply(InetSocketAddress::getPort);
  }

  private void accept(SocketChannel channel, @Nullable SslContext tls) {
    SlotConnection connection = new SlotConnection(channel, parts);
    if (tls != null) {
      channel.pipeline().addLast(tls.newHandler(channel.alloc()));
    }
    channel
        .pipeline()
        .addLast(
            new LengthFieldBasedFrameDecoder(
                SlotFrames.MAX_BYTES, 0, Integer.BYTES, 0, Integer.BYTES),
            connection);
    connections.keySet().removeIf(known -> !known.isOpen());
    connections.put(channel, connection);
    if (connections.size() > MAX_CONNECTIONS) {
      // So that clients without a token cannot keep a station out.
      connections.values().stream()
          .filter(known -> !known.isAdmitted())
          .findFirst()
          .ifPresent(SlotConnection::close);
    }
  }

  private static SslContext tls(KeyManager certificate) {
    try {
      return SslContextBuilder.forServer(certificate).build();
    } catch (SSLException e) {
      throw new UncheckedIOException(e);
    }
  }
}
