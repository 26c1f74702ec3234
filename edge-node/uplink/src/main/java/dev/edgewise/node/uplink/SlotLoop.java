package dev.edgewise.node.uplink;

import dev.edgewise.learning.uplink.internal.Timers;
import dev.edgewise.node.support.DaemonThreads;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The thread on which slots are decided, so that none waits behind the node's jobs. It starts when
 * first needed. Attaching, leases and the bus stay on the node's loop, so all state of this package
 * is guarded by this object's monitor, which nobody holds while waiting for anything.
 */
final class SlotLoop implements Timers, AutoCloseable {
  private final EventLoopGroup thread =
      new MultiThreadIoEventLoopGroup(
          1, DaemonThreads.named("edgewise-uplink"), NioIoHandler.newFactory());

  /** Returns where a socket is bound, once it is. */
  static CompletableFuture<InetSocketAddress> addressOf(ChannelFuture bound) {
    CompletableFuture<InetSocketAddress> address = new CompletableFuture<>();
    var unused =
        bound.addListener(
            done -> {
              if (done.isSuccess()) {
                address.complete((InetSocketAddress) bound.channel().localAddress());
              } else {
                address.completeExceptionally(done.cause());
              }
            });
    return address;
  }

  EventLoopGroup thread() {
    return thread;
  }

  /** Returns the task as one that holds the monitor. */
  Runnable guarded(Runnable task) {
    return () -> {
      synchronized (this) {
        task.run();
      }
    };
  }

  @Override
  public Runnable after(long delayMicros, Runnable task) {
    // Cancelling the timer is not enough, since it may already be waiting for the monitor.
    AtomicBoolean wanted = new AtomicBoolean(true);
    ScheduledFuture<?> due =
        thread.schedule(
            guarded(
                () -> {
                  if (wanted.get()) {
                    task.run();
                  }
                }),
            delayMicros,
            TimeUnit.MICROSECONDS);
    return () -> {
      wanted.set(false);
      due.cancel(false);
    };
  }

  /** Closes every socket of the thread, and blocks until it has ended. */
  @Override
  public void close() {
    thread.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
  }
}
