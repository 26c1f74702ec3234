package dev.edgewise.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.NodeUrl;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.streams.ReadStream;
import io.vertx.junit5.VertxExtension;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** The stream of a log, with the test in the node's place. */
@ExtendWith(VertxExtension.class)
@Timeout(60)
class LogReaderTest {
  private final AtomicLong bytes = new AtomicLong();
  private Nodes nodes;
  private HttpServerRequest request;
  private ReadStream<Buffer> log;

  @BeforeEach
  void open(Vertx vertx) {
    Promise<HttpServerRequest> asked = Promise.promise();
    int port =
        vertx
            .createHttpServer()
            .requestHandler(
                arrived -> {
                  arrived.response().setChunked(true).writeHead();
                  asked.complete(arrived);
                })
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    nodes =
        new Nodes(
            vertx, List.of(new Endpoint(NodeUrl.parse("http://127.0.0.1:" + port), "t", null)));
    log = new JobStreams(vertx, nodes).logs("a", true).await();
    request = asked.future().await();
  }

  @Test
  void nothingIsLostToHandlersThatAreSetLate() {
    request.response().end("hello").await();

    log.handler(piece -> bytes.addAndGet(piece.length()));
    await().until(() -> bytes.get() == 5);

    outcome().await();
    assertThat(request.uri()).isEqualTo("/v1/jobs/a/logs?follow=true");
  }

  @Test
  void aPausedReaderHoldsTheNodeBackAndGetsWhatItFetches() {
    AtomicLong pieces = new AtomicLong();
    log.pause()
        .fetch(2)
        .handler(
            piece -> {
              pieces.incrementAndGet();
              bytes.addAndGet(piece.length());
            });
    int size = 64 << 20; // More than the sockets' buffers hold.

    Future<Void> sent = request.response().end(Buffer.buffer(new byte[size]));

    await().until(() -> pieces.get() >= 2);
    assertThat(pieces).hasValue(2);
    assertThat(sent.isComplete()).isFalse();
    log.resume();
    outcome().await();
    assertThat(bytes).hasValue(size);
  }

  @Test
  void aBrokenConnectionIsAFailureAndNoEnd() {
    log.handler(piece -> {});

    request.connection().close().await();

    EdgewiseException failure = catchThrowableOfType(EdgewiseException.class, outcome()::await);
    assertThat(failure.status()).isEqualTo(503);
    assertThat(failure).hasMessageContaining("log of job a");
  }

  @Test
  void closingTheClientFailsTheStream() {
    log.handler(piece -> {});

    nodes.close().await();

    assertThat(catchThrowableOfType(EdgewiseException.class, outcome()::await)).isNotNull();
  }

  @Test
  void aReaderThatLeavesHangsUp() {
    Promise<Void> closed = Promise.promise();
    request.connection().closeHandler(closed::complete);

    log.handler(piece -> {}).handler(null);

    closed.future().await();
  }

  private Future<Void> outcome() {
    return Future.future(done -> log.endHandler(done::complete).exceptionHandler(done::fail));
  }
}
