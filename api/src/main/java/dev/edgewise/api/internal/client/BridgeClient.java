package dev.edgewise.api.internal.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.edgewise.api.internal.format.Json;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.parsetools.RecordParser;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Requests and replies through a node's TCP bridge, from any thread and without blocking. A frame
 * is a four-byte big-endian length, then that much JSON.
 *
 * @param <T> what the replies hold
 */
public final class BridgeClient<T> {
  // Addresses says what each of these means.
  public static final String SUBMIT = "edgewise.jobs.submit";
  public static final String GET = "edgewise.jobs.get";
  public static final String CANCEL = "edgewise.jobs.cancel";
  public static final String AUTHORIZATION = "authorization";
  public static final String WAIT = "wait";

  /** A request that is ready to send. */
  public record Frame(String replyAddress, Buffer bytes) {}

  private record Request(
      String type, String address, String replyAddress, Map<String, String> headers, Object body) {}

  /** A body, or else a refusal. The address is the request's reply address. */
  private record Reply<T>(
      @Nullable String address, @Nullable T body, int failureCode, @Nullable String message) {}

  private final Vertx vertx;
  private final NodeUrl url;
  private final String authorization;
  private final NetClient tcp;
  private final ObjectReader replies;
  private final Failures<?> failures;
  private final AtomicLong lastRequest = new AtomicLong();

  public BridgeClient(
      Vertx vertx, Endpoint node, Duration connectTimeout, Class<T> answer, Failures<?> failures) {
    this.vertx = vertx;
    this.url = node.url();
    this.authorization = node.authorization();
    this.failures = failures;
    JavaType reply = Json.mapper().getTypeFactory().constructParametricType(Reply.class, answer);
    this.replies = Json.mapper().readerFor(reply);
    this.tcp =
        vertx.createNetClient(
            new NetClientOptions()
                .setConnectTimeout((int) connectTimeout.toMillis())
                .setSsl(url.tls())
                .setTrustOptions(AsyncHttp.trust(node))
                .setHostnameVerificationAlgorithm("HTTPS"));
  }

  /** Makes a request; {@code wait} is the value of that header, if it has one. */
  public Frame frame(String address, Object body, @Nullable String wait) {
    String replyAddress = Long.toString(lastRequest.incrementAndGet());
    Map<String, String> headers =
        wait == null
            ? Map.of(AUTHORIZATION, authorization)
            : Map.of(AUTHORIZATION, authorization, WAIT, wait);
    byte[] json = Json.bytes(new Request("send", address, replyAddress, headers, body));
    return new Frame(
        replyAddress,
        Buffer.buffer(Integer.BYTES + json.length).appendInt(json.length).appendBytes(json));
  }

  /** Connects once the port is known. Requests may be sent at once. */
  public Connection connect(Future<Integer> port) {
    Connection connection = new Connection(port.compose(this::dial));
    connection.socket.onFailure(connection::fail).onSuccess(connection::listen);
    return connection;
  }

  public Future<Void> close() {
    return tcp.close();
  }

  private Future<NetSocket> dial(int port) {
    return tcp.connect(port, url.host().replaceAll("[\\[\\]]", ""))
        .recover(
            cause ->
                Future.failedFuture(
                    Unanswered.mark(
                        failures.of(503, "cannot reach " + url + ": " + cause.getMessage()),
                        false)));
  }

  /** One socket and the requests that wait on it. When it fails, they all do. */
  public final class Connection {
    private final Future<NetSocket> socket;
    private final Map<String, CompletableFuture<T>> waiting = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final RecordParser parser = RecordParser.newFixed(Integer.BYTES);
    private volatile boolean broke;
    private boolean atLength = true; // Belongs to the socket's event loop, as the parser does.

    private Connection(Future<NetSocket> socket) {
      this.socket = socket;
    }

    public Future<?> opened() {
      return socket;
    }

    /** Returns what ended the connection, and failed its requests; null while it is usable. */
    public @Nullable Throwable failure() {
      return failure.get();
    }

    /** Returns whether it was open and then closed or fell silent, so that answers were lost. */
    public boolean broke() {
      return broke;
    }

    /** Sends a request. If its answer takes longer than the timeout, the connection is dropped. */
    public CompletableFuture<T> send(Frame frame, Duration timeout) {
      CompletableFuture<T> answer = new CompletableFuture<>();
      waiting.put(frame.replyAddress(), answer);
      Throwable earlier = failure();
      if (earlier != null) {
        fail(earlier);
        return answer;
      }
      long timer = vertx.setTimer(timeout.toMillis(), id -> lose("it is silent"));
      var unused = answer.whenComplete((body, refusal) -> vertx.cancelTimer(timer));
      socket.onSuccess(
          open -> open.write(frame.bytes()).onFailure(broken -> lose(broken.toString())));
      return answer;
    }

    public void drop(String cause) {
      fail(Unanswered.mark(failures.of(503, "no answer from " + url + ": " + cause), true));
      socket.onSuccess(NetSocket::close);
    }

    private void lose(String cause) {
      if (failure() == null) {
        broke = true;
      }
      drop(cause);
    }

    private void listen(NetSocket open) {
      open.handler(parser.handler(this::read))
          .exceptionHandler(broken -> lose(broken.toString()))
          .closeHandler(nothing -> lose("the connection was closed"));
    }

    private void read(Buffer piece) {
      int nextSize = atLength ? piece.getInt(0) : Integer.BYTES;
      if (nextSize <= 0 || nextSize > Json.MAX_REPLY_BYTES) {
        parser.pause();
        drop("it sent something other than a bridge frame");
        return;
      }
      parser.fixedSizeMode(nextSize);
      atLength = !atLength;
      if (atLength) {
        try {
          receive(replies.readValue(piece.getBytes()));
        } catch (IOException e) {
          drop("its reply is unreadable: " + e);
        }
      }
    }

    private void receive(Reply<T> reply) {
      if (reply.address() == null) {
        // The bridge does not say which request it turned down.
        drop("the bridge said: " + reply.message());
        return;
      }
      CompletableFuture<T> answer = waiting.remove(reply.address());
      if (answer != null && reply.body() != null) {
        answer.complete(reply.body());
      } else if (answer != null) {
        answer.completeExceptionally(
            failures.of(
                reply.failureCode(), requireNonNullElse(reply.message(), "no reason given")));
      }
    }

    private void fail(Throwable cause) {
      failure.compareAndSet(null, cause);
      for (String replyAddress : List.copyOf(waiting.keySet())) {
        CompletableFuture<T> answer = waiting.remove(replyAddress);
        if (answer != null) {
          answer.completeExceptionally(failure());
        }
      }
    }
  }
}
