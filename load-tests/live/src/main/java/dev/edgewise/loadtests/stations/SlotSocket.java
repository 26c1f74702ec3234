package dev.edgewise.loadtests.stations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.Trust;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.node.support.DaemonThreads;
import dev.edgewise.node.uplink.SlotFrames;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a node's slot port, for the thread that opens it. Another thread reads, so each
 * answer is timed as it arrives, whether or not the stations still wait for it.
 */
public final class SlotSocket implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final int MAX_UNANSWERED = 50_000;

  private record Answer(SlotFrames.Grants grants, long arrivedAt) {}

  private final Endpoint node;
  private final Socket socket;
  private final ByteBuf outgoing = Unpooled.buffer();
  private final Thread stations = Thread.currentThread();
  private final BlockingQueue<Long> sentAt = new ArrayBlockingQueue<>(MAX_UNANSWERED);
  private long slotSent;
  private volatile @Nullable Answer latest;
  private volatile @Nullable EdgewiseException failure;

  /** Returns once the node has accepted the picos. The round trips come on the reading thread. */
  public SlotSocket(Endpoint node, int port, List<String> picos, LongConsumer roundTripNanos) {
    this.node = node;
    Socket plain = new Socket();
    try {
      String host = node.url().host().replaceAll("[\\[\\]]", "");
      plain.connect(new InetSocketAddress(host, port), (int) PATIENCE.toMillis());
      plain.setTcpNoDelay(true);
      plain.setSoTimeout((int) PATIENCE.toMillis());
      socket = node.url().tls() ? secure(plain, host) : plain;
      DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
      write(out -> out.writeBytes(Wire.bytes(new SlotFrames.Hello(node.token().strip(), picos))));
      read(in);
      DaemonThreads.named("edgewise-grants")
          .newThread(() -> readGrants(in, roundTripNanos))
          .start();
    } catch (IOException e) {
      close(plain);
      throw unanswered(e.toString());
    } catch (EdgewiseException refusal) {
      close(plain);
      throw refusal;
    }
  }

  public void send(SlotFrames.Reports reports) {
    slotSent = reports.slot();
    try {
      if (!sentAt.offer(System.nanoTime())) {
        throw unanswered("it has fallen " + MAX_UNANSWERED + " slots behind");
      }
      write(reports::write);
    } catch (IOException e) {
      throw requireNonNullElse(failure, unanswered(e.toString()));
    }
  }

  /** See {@link ControllerLink#await}. */
  public Optional<List<Grant>> await(long deadline) {
    while (true) {
      long left = deadline - System.nanoTime();
      Answer answer = latest;
      EdgewiseException ended = failure;
      if (answer != null && answer.grants().slot() == slotSent) {
        return deadline - answer.arrivedAt() >= 0
            ? Optional.of(answer.grants().grants())
            : Optional.empty();
      } else if (ended != null) {
        throw ended;
      } else if (left <= 0) {
        return Optional.empty();
      }
      LockSupport.parkNanos(left);
    }
  }

  @Override
  public void close() {
    close(socket);
  }

  private void readGrants(DataInputStream in, LongConsumer roundTripNanos) {
    try {
      while (true) {
        awaitFrame(in);
        SlotFrames.Grants grants = SlotFrames.Grants.read(read(in));
        long now = System.nanoTime();
        roundTripNanos.accept(now - sentAt.remove());
        latest = new Answer(grants, now);
        LockSupport.unpark(stations);
      }
    } catch (EdgewiseException refusal) {
      failure = refusal;
    } catch (IOException | RuntimeException e) {
      failure = unanswered(e.toString());
    }
    close(); // Also frees a write to a node that has stopped reading.
    LockSupport.unpark(stations);
  }

  /** Silence is no fault while nothing has been asked, as within a long slot. */
  private void awaitFrame(DataInputStream in) throws IOException {
    while (true) {
      try {
        in.mark(1);
        var unused = in.read();
        in.reset();
        return;
      } catch (SocketTimeoutException silence) {
        Long oldest = sentAt.peek();
        if (oldest != null && System.nanoTime() - oldest > PATIENCE.toNanos()) {
          throw silence;
        }
      }
    }
  }

  /** Returns what follows a frame's status, or throws the refusal that it holds. */
  private static ByteBuf read(DataInputStream in) throws IOException {
    int length = in.readInt();
    if (length < Integer.BYTES || length > SlotFrames.MAX_BYTES) {
      throw new IOException("it sent something other than a frame");
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    ByteBuf frame = Unpooled.wrappedBuffer(bytes);
    int status = frame.readInt();
    if (status != SlotFrames.OK) {
      throw new EdgewiseException(status, frame.toString(UTF_8));
    }
    return frame;
  }

  private void write(Consumer<ByteBuf> content) throws IOException {
    SlotFrames.frame(outgoing.clear(), content)
        .readBytes(socket.getOutputStream(), outgoing.readableBytes());
  }

  private Socket secure(Socket plain, String host) throws IOException {
    SSLSocket tls =
        (SSLSocket)
            Trust.sockets(node.authority()).createSocket(plain, host, plain.getPort(), true);
    SSLParameters parameters = tls.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    tls.setSSLParameters(parameters);
    return tls;
  }

  private EdgewiseException unanswered(String cause) {
    return new EdgewiseException(
        503, "no answer from the slot port of " + node.url() + ": " + cause);
  }

  private static void close(Socket socket) {
    try {
      socket.close();
    } catch (IOException alreadyBroken) {
      // Nothing more would be sent on it.
    }
  }
}
