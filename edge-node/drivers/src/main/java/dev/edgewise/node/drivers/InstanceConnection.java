package dev.edgewise.node.drivers;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.FunctionSpec;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.nio.NioChannelOption;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpConnectOptions;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.impl.UnpooledHttpClientConnection;
import io.vertx.core.net.SocketAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.Function;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** HTTP to one instance, one request at a time. On the loop. */
final class InstanceConnection {
  /**
   * Below the 2 s after which some servers close an idle connection, so that no call races with
   * that.
   */
  private static final long LONGEST_IDLE_NANOS = 1_000_000_000;

  private static final ChannelOption<Boolean> QUICK_ACK =
      NioChannelOption.of(ExtendedSocketOptions.TCP_QUICKACK);

  /** An answer of any status. */
  record Response(int status, @Nullable String contentType, Buffer body) {}

  /** The instance took no connection. */
  static final class NotListening extends RuntimeException {
    NotListening(Throwable cause) {
      super(cause);
    }
  }

  private final HttpClientAgent client;
  private final HttpConnectOptions target;
  private final boolean overTcp;
  private @Nullable HttpClientConnection open;
  private long idleSinceNanos;

  InstanceConnection(HttpClientAgent client, InstanceAddress.Listening where) {
    this.client = client;
    PinnedFile socket = where.socket();
    overTcp = socket == null;
    target =
        new HttpConnectOptions()
            .setHost("127.0.0.1")
            .setPort(where.port())
            .setServer(
                socket == null
                    ? SocketAddress.inetSocketAddress((InetSocketAddress) where.address())
                    : SocketAddress.domainSocketAddress(socket.path().toString()));
  }

  /**
   * The function sends the headers and the body. An {@link EdgewiseException} means that the answer
   * is too large.
   */
  Future<Response> post(Function<HttpClientRequest, Future<Void>> send) {
    return connection()
        .compose(
            connection ->
                connection.request(new RequestOptions().setMethod(HttpMethod.POST).setURI("/")))
        .compose(
            request -> {
              // A failed write needs no handling: either the response fails too, or the server
              // has answered without reading the whole request.
              request.exceptionHandler(reportedThere -> {});
              Future<Response> response = request.response().compose(this::read);
              send.apply(request).onSuccess(sent -> acknowledgeAtOnce());
              return response;
            })
        .andThen(
            done -> {
              idleSinceNanos = System.nanoTime();
              if (done.failed()) {
                close();
              }
            });
  }

  void close() {
    Optional.ofNullable(open).ifPresent(HttpClientConnection::close);
    open = null;
  }

  private Future<HttpClientConnection> connection() {
    if (open != null && System.nanoTime() - idleSinceNanos < LONGEST_IDLE_NANOS) {
      return Future.succeededFuture(open);
    }
    close();
    return client
        .connect(target)
        .recover(failure -> Future.failedFuture(new NotListening(failure)))
        .onSuccess(
            fresh -> {
              open = fresh;
              fresh.exceptionHandler(reportedByItsRequest -> {});
              fresh.closeHandler(closed -> open = fresh.equals(open) ? null : open);
            });
  }

  // With delayed ACKs, a server that writes headers and body separately waits 40 ms between them.
  private void acknowledgeAtOnce() {
    if (overTcp && open instanceof UnpooledHttpClientConnection connection) {
      Channel channel = connection.unwrap().channelHandlerContext().channel();
      if (channel.isActive()) {
        channel.config().setOption(QUICK_ACK, true);
      }
    }
  }

  private Future<Response> read(HttpClientResponse response) {
    Promise<Response> whole = Promise.promise();
    Buffer body = Buffer.buffer();
    response.exceptionHandler(whole::tryFail);
    response.handler(
        piece -> {
          if (piece.length() <= FunctionSpec.MAX_BODY_BYTES - body.length()) {
            body.appendBuffer(piece);
          } else {
            whole.tryFail(
                new EdgewiseException(
                    502,
                    "its answer is larger than the limit of "
                        + new ByteSize(FunctionSpec.MAX_BODY_BYTES)));
          }
        });
    response.endHandler(
        end -> {
          if (response.version() != HttpVersion.HTTP_1_1
              || response.headers().contains(HttpHeaders.CONNECTION, HttpHeaders.CLOSE, true)) {
            close();
          }
          whole.tryComplete(
              new Response(
                  response.statusCode(), response.getHeader(HttpHeaders.CONTENT_TYPE), body));
        });
    return whole.future();
  }
}
