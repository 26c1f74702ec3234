package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The port and the Unix socket that an instance is offered, and the one on which it listens. All
 * calls block.
 */
final class InstanceAddress {
  private static final String SOCKET_NAME = ".edgewise.sock";
  private static final int MAX_SOCKET_PATH_BYTES = 100;
  private static final Duration LONGEST_PROBE = Duration.ofSeconds(1);

  /** Where an instance listens. Close it when the instance has ended. */
  record Listening(int port, @Nullable PinnedFile socket) {
    SocketAddress address() {
      return socket == null
          ? new InetSocketAddress(InetAddress.getLoopbackAddress(), port)
          : UnixDomainSocketAddress.of(socket.path());
    }

    void close() {
      Optional.ofNullable(socket).ifPresent(PinnedFile::close);
    }
  }

  private final Threads threads;
  private final Path socket;
  private final String socketInside;
  private final int port;
  private final boolean hasNetwork;

  /**
   * @param moved whether the instance finds its directory at {@link Sandbox#WORK}
   * @param hasNetwork whether it shares the machine's network. If not, whatever listens on the port
   *     is another program.
   */
  InstanceAddress(Path directory, boolean moved, boolean hasNetwork, Threads threads)
      throws IOException {
    this.threads = threads;
    this.hasNetwork = hasNetwork;
    socket = directory.toRealPath().resolve(SOCKET_NAME);
    boolean fits = socket.toString().getBytes(UTF_8).length <= MAX_SOCKET_PATH_BYTES;
    socketInside =
        moved
            ? Sandbox.WORK + "/" + SOCKET_NAME
            : fits ? socket.toString() : "/proc/self/cwd/" + SOCKET_NAME;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
  }

  Map<String, String> variables() {
    return Map.of("PORT", Integer.toString(port), "EDGEWISE_SOCKET", socketInside);
  }

  /** Looks once. The socket comes first, as it is private. */
  Optional<Listening> find() throws IOException {
    Optional<Listening> onSocket = PinnedFile.at(socket).map(pinned -> new Listening(port, pinned));
    if (onSocket.isPresent() && serves(onSocket.get())) {
      return onSocket;
    }
    onSocket.ifPresent(Listening::close);
    return Optional.of(new Listening(port, null)).filter(onPort -> hasNetwork && serves(onPort));
  }

  /**
   * Connects, sends nothing, and waits for the server to hang up. Connecting alone is not enough,
   * since gunicorn listens before it has loaded the application, and a request would be a call.
   */
  private boolean serves(Listening candidate) {
    try (SocketChannel channel = SocketChannel.open(candidate.address())) {
      Future<?> limit = threads.after(LONGEST_PROBE, () -> hangUp(channel));
      try {
        channel.shutdownOutput().read(ByteBuffer.allocate(1));
        return true;
      } finally {
        limit.cancel(false);
      }
    } catch (IOException notYet) {
      return false;
    }
  }

  private static void hangUp(SocketChannel channel) {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
