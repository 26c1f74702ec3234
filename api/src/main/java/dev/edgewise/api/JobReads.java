package dev.edgewise.api;

import dev.edgewise.api.internal.client.AsyncHttp;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.EventRequest;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.api.internal.format.Json;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads lists, logs and events over HTTP. */
final class JobReads {
  // More than a node's 256 log readers, so that followed logs cannot keep a list waiting.
  private static final int MAX_CONNECTIONS = 320;
  private static final int MAX_WAITING = 1_024;
  private static final int DIAL_TIMEOUT_MS = 10_000;
  private static final int ANSWER_TIMEOUT_MS = 40_000;

  private record Jobs(List<Job> items, @Nullable String next, List<String> unreachable) {}

  private final Endpoint node;
  private final AsyncHttp http;

  JobReads(Vertx vertx, Endpoint node) {

    this.node = node;
    // No idle timeout, as a job that is followed may be quiet for hours.
    HttpClientOptions options =
        new HttpClientOptions().setConnectTimeout(DIAL_TIMEOUT_MS).setTcpKeepAlive(true);
    PoolOptions pool =
        new PoolOptions().setHttp1MaxSize(MAX_CONNECTIONS).setMaxWaitQueueSize(MAX_WAITING);
    this.http = new AsyncHttp(vertx, node, options, pool, EdgewiseException::new);
  }

  Future<Page<Job>> list(JobSelection selection) {
    return http.call(HttpMethod.GET, selection.on("/v1/jobs").text(), JobReads::send, Jobs.class)
        .map(page -> new Page<>(page.items(), page.next(), page.unreachable()));
  }

  /** The reader gets the response before any of its body is delivered. */
  Future<Boolean> logs(String id, boolean follow, Consumer<HttpClientResponse> reader) {
    String ifBroken = "cannot read the log of job " + id + " from " + node.url();
    return http.exchange(
        HttpMethod.GET,
        Target.job(id, null, null, "/logs").with("follow", follow).text(),
        JobReads::send,
        response -> {
          reader.accept(response);
          return Future.succeededFuture(true);
        },
        ifBroken);
  }

  Future<EventStream.Page> page(EventRequest request) {
    Buffer body = Buffer.buffer(Json.bytes(request));
    return http.call(
        HttpMethod.POST,
        EventRequest.ROUTE,
        post -> post.idleTimeout(ANSWER_TIMEOUT_MS).send(body),
        EventStream.Page.class);
  }

  Future<Void> close() {

    return http.close();
  }

  private static Future<HttpClientResponse> send(HttpClientRequest request) {
    return request.idleTimeout(ANSWER_TIMEOUT_MS).send();
  }
}
