package dev.edgewise.node.transport.site;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;

/**
 * The port at which neighbours join. It listens before there is a member to serve it, and accepts
 * nothing itself, so a neighbour's connection waits in the backlog until Hazelcast takes it.
 */
final class ClusterPort implements AutoCloseable {
  private static final int PORTS_TRIED = 100;
  private static final int HIGHEST_PORT = 65_535;
  private static final int BACKLOG = 100;

  private final ServerSocketChannel channel;
  private final Selector selector;

  private ClusterPort(ServerSocketChannel channel) throws IOException {
    this.channel = channel;
    this.selector = Selector.open();
    channel.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
  }

  static ClusterPort open(String host, int port, boolean takeNextFree) throws IOException {
    int last = takeNextFree ? Math.min(port + PORTS_TRIED - 1, HIGHEST_PORT) : port;
    for (int tried = port; ; tried++) {
      ServerSocketChannel channel = ServerSocketChannel.open();
      try {
        channel.setOption(StandardSocketOptions.SO_REUSEADDR, true);
        return new ClusterPort(channel.bind(new InetSocketAddress(host, tried), BACKLOG));
      } catch (IOException e) {
        channel.close();
        if (tried == last || !(e instanceof BindException)) {
          throw e;
        }
      }
    }
  }

  int number() {
    return channel.socket().getLocalPort();
  }

  /** Blocks until a connection waits, or until {@link #stopWaiting}. */
  void awaitNeighbour() throws IOException {
    try {
      while (selector.select() == 0) {}
    } catch (ClosedSelectorException stopped) {
      // That is how stopWaiting wakes this thread.
    }
  }

  /** For any thread. */
  void stopWaiting() {
    try {
      selector.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the listening socket, for the member that serves it from now on. */
  ServerSocketChannel handOver() {
    stopWaiting();
    return channel;
  }

  @Override
  public void close() {
    try {
      handOver().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
