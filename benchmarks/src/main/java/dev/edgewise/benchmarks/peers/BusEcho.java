package dev.edgewise.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.NodeUrl;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.loadtests.stations.ControllerLink;
import dev.edgewise.loadtests.stations.SlotSocket;
import dev.edgewise.node.uplink.SlotFrames;
import dev.edgewise.node.uplink.UplinkMessages;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.net.NetSocket;
import io.vertx.core.parsetools.RecordParser;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The least that an answer over Vert.x's bus can cost: a process that passes each frame of a TCP
 * connection to a local consumer, and its reply back. It reads no report, and tells each pico to
 * idle.
 */
final class BusEcho implements ControllerLink {
  private static final String ADDRESS = "echo";
  private static final int PORT = 5802;
  private static final int GRANT_BYTES = 3 * Integer.BYTES;

  private final Processes server = new Processes();
  private @Nullable SlotSocket socket;

  BusEcho(int picos) throws IOException {
    server.startJvm(BusEcho.class, String.valueOf(picos));
  }

  /** Serves until its standard input closes. */
  public static void main(String[] arguments) throws IOException {
    byte[] idle = new byte[Integer.parseInt(arguments[0]) * GRANT_BYTES];
    Vertx vertx = Vertx.vertx();
    EventBus bus = vertx.eventBus();
    // All on one event loop, so that no message changes threads.
    vertx.runOnContext(
        due -> {
          bus.<Buffer>localConsumer(
              ADDRESS,
              reports ->
                  reports.reply(
                      Buffer.buffer()
                          .appendInt(Integer.BYTES + Long.BYTES + idle.length)
                          .appendInt(SlotFrames.OK)
                          .appendLong(reports.body().getLong(0))
                          .appendBytes(idle)));
          vertx
              .createNetServer()
              .connectHandler(client -> serve(client, bus))
              .listen(PORT, "127.0.0.1")
              .onSuccess(listening -> System.out.println("ready"));
        });
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  private static void serve(NetSocket client, EventBus bus) {
    RecordParser parser = RecordParser.newFixed(Integer.BYTES, client);
    parser.handler(
        piece -> {
          boolean isLength = piece.length() == Integer.BYTES;
          parser.fixedSizeMode(isLength ? piece.getInt(0) : Integer.BYTES);
          if (!isLength) {
            bus.<Buffer>request(ADDRESS, piece).onSuccess(reply -> client.write(reply.body()));
          }
        });
  }

  @Override
  public void attach(List<UplinkMessages.Attach> picos, LongConsumer roundTripNanos) {
    Optional.ofNullable(socket).ifPresent(SlotSocket::close);
    socket =
        new SlotSocket(
            new Endpoint(NodeUrl.parse("http://127.0.0.1:" + PORT), "none", null),
            PORT,
            List.of(),
            roundTripNanos);
  }

  @Override
  public void send(SlotFrames.Reports reports) {
    requireNonNull(socket).send(reports);
  }

  @Override
  public Optional<List<Grant>> await(long deadline) {
    return requireNonNull(socket).await(deadline);
  }

  @Override
  public void close() {
    server.close();
  }
}
