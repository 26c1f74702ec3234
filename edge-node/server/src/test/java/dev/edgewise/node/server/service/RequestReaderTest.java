package dev.edgewise.node.server.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.port.Refusals;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A large request costs the node's loop nothing, however long it takes to read. */
@Timeout(60)
class RequestReaderTest {
  private static final int LARGE = 440_000;

  private final Vertx vertx = Vertx.vertx();
  private final Context loop = vertx.getOrCreateContext();
  private final RequestReader reader = new RequestReader(vertx);

  @AfterEach
  void stop() {
    vertx.close().await();
  }

  @Test
  void smallRequestsPassLargeOnesAndTooManyOfThoseAreRefused() {
    CompletableFuture<Boolean> gate = new CompletableFuture<>();
    List<Future<Boolean>> large =
        onLoop(() -> IntStream.range(0, 65).mapToObj(i -> reader.run(LARGE, gate::join)).toList());

    assertThat(onLoop(() -> reader.run(100, () -> "read").result())).isEqualTo("read");
    assertThat(Refusals.hasStatus(large.get(64).cause(), 429)).isTrue();
    gate.complete(true);
    assertThat(large.get(63).await()).isTrue();
  }

  @Test
  void manyShortNamesAreKeptInOrderAndNotInAProbingMap() {
    List<String> names = IntStream.range(0, 40_000).mapToObj(i -> Integer.toString(i, 36)).toList();
    String env =
        names.stream().map(name -> '"' + name + "\":\"\"").collect(Collectors.joining(","));

    JobSpec job =
        RequestReader.bind(
            ("{\"command\":[\"true\"],\"env\":{" + env + "}}").getBytes(UTF_8), JobSpec.class);

    assertThat(List.copyOf(job.env().keySet())).isEqualTo(names);
  }

  private <T> T onLoop(Supplier<T> step) {
    CompletableFuture<T> result = new CompletableFuture<>();
    loop.runOnContext(due -> result.complete(step.get()));
    return result.join();
  }
}
