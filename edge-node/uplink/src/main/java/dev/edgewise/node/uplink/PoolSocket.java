package dev.edgewise.node.uplink;

import dev.edgewise.learning.uplink.internal.PermitPool;
import dev.edgewise.learning.uplink.internal.Share;
import dev.edgewise.learning.uplink.internal.Stake;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.server.feature.Feature;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries a controller's stakes to the owner's pool, and the shares back. Between nodes they are
 * datagrams, since one that must be sent again is too late. Call it with the slot loop's monitor.
 */
final class PoolSocket extends SimpleChannelInboundHandler<DatagramPacket> {
  private static final Logger LOG = LoggerFactory.getLogger(PoolSocket.class);

  private final SlotLoop slots;
  private final Loop clock;
  private final Feature.Sockets sockets;

  /** Null unless this node is the owner. */
  private final @Nullable PermitPool pool;

  private Consumer<Share> shares = share -> {};
  private @Nullable Channel channel;
  private @Nullable Route route;

  /** The way to one life of the owner. */
  private record Route(PermitEntry.Pool pool, InetSocketAddress address, PoolDatagrams datagrams) {}

  PoolSocket(SlotLoop slots, Loop clock, Feature.Sockets sockets, @Nullable PermitPool pool) {
    this.slots = slots;
    this.clock = clock;
    this.sockets = sockets;
    this.pool = pool;
  }

  void onShare(Consumer<Share> listener) {
    shares = listener;
  }

  /** Opens the socket, which a node that has a macro station to itself does not need. */
  void open(int port) {
    ChannelFuture bound =
        new Bootstrap()
            .group(slots.thread())
            .channel(NioDatagramChannel.class)
            .handler(this)
            .bind(sockets.forSite(), port);
    var unused =
        SlotLoop.addressOf(bound)
            .whenComplete(
                (address, failure) -> {
                  if (failure == null) {
                    slots.guarded(() -> opened(bound.channel(), address)).run();
                  } else {
                    LOG.warn(
                        "Cannot open UDP port {} (uplink.port), so permits move by leases alone: {}",
                        port,
                        failure.getMessage());
                  }
                });
  }

  private void opened(Channel open, InetSocketAddress address) {
    channel = open;
    if (pool != null) {
      follow(
          new PermitEntry.Pool(
              NetUtil.toAddressString(address.getAddress()),
              address.getPort(),
              UUID.randomUUID().toString()));
    }
  }

  /** Returns where the owner takes stakes, if that is known. */
  PermitEntry.@Nullable Pool address() {
    return route == null ? null : route.pool();
  }

  /** Takes the owner's address from the board. */
  void follow(PermitEntry.Pool owner) {
    if (!owner.equals(address())) {
      route =
          new Route(
              owner,
              new InetSocketAddress(
                  NetUtil.createInetAddressFromIpAddressString(owner.host()), owner.port()),
              new PoolDatagrams(sockets.siteKey(), owner.life()));
    }
  }

  void send(Stake stake) {
    if (pool != null) {
      pool.hear(stake, shares, clock.nowMicros());
    } else if (route != null) {
      write(route.datagrams().write(stake), route.address());
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, DatagramPacket packet) {
    byte[] datagram = ByteBufUtil.getBytes(packet.content());
    InetSocketAddress sender = packet.sender();
    synchronized (slots) {
      if (route == null) {
        return;
      }
      PoolDatagrams datagrams = route.datagrams();
      if (pool == null) {
        datagrams.readShare(datagram).ifPresent(shares);
      } else {
        datagrams
            .readStake(datagram)
            .ifPresent(
                stake ->
                    pool.hear(
                        stake, share -> write(datagrams.write(share), sender), clock.nowMicros()));
      }
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    LOG.debug("A datagram of the permit pool was lost", cause);
  }

  private void write(ByteBuffer datagram, InetSocketAddress to) {
    if (channel != null && channel.isWritable()) {
      var unused =
          channel.writeAndFlush(
              new DatagramPacket(Unpooled.wrappedBuffer(datagram), to), channel.voidPromise());
    }
  }
}
