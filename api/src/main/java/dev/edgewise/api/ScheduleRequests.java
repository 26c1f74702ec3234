package dev.edgewise.api;

import dev.edgewise.api.internal.client.AsyncHttp;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.format.Json;
import dev.edgewise.api.internal.format.ScheduleNames;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The client's requests about schedules and about jobs for every node, which go over HTTP. */
final class ScheduleRequests {
  private static final int DIAL_TIMEOUT_MS = 10_000;
  private static final int ANSWER_TIMEOUT_MS = 40_000;
  private static final int MAX_WAITING = 1_024;

  private record Schedules(List<Schedule> items, List<String> unreachable) {}

  private record Jobs(List<Job> items, List<String> unreachable) {}

  private final AsyncHttp http;

  ScheduleRequests(Vertx vertx, Endpoint node) {
    this.http =
        new AsyncHttp(
            vertx,
            node,
            new HttpClientOptions().setConnectTimeout(DIAL_TIMEOUT_MS),
            new PoolOptions().setMaxWaitQueueSize(MAX_WAITING),
            EdgewiseException::new);
  }

  Future<Schedule> add(String name, ScheduleSpec spec) {
    return call(HttpMethod.PUT, routeOf(name), spec, Schedule.class);
  }

  Future<Page<Schedule>> list() {
    return call(HttpMethod.GET, "/v1/schedules", null, Schedules.class)
        .map(all -> new Page<>(all.items(), null, all.unreachable()));
  }

  Future<Schedule> remove(String name) {
    return call(HttpMethod.DELETE, routeOf(name), null, Schedule.class);
  }

  Future<Page<Job>> submitToEveryNode(JobSpec job) {
    return call(HttpMethod.POST, "/v1/every-node", job, Jobs.class)
        .map(all -> new Page<>(all.items(), null, all.unreachable()));
  }

  Future<Void> close() {
    return http.close();
  }

  private static String routeOf(String name) {
    return "/v1/schedules/" + ScheduleNames.check(name);
  }

  private <T> Future<T> call(
      HttpMethod method, String route, @Nullable Object body, Class<T> answer) {
    Buffer bytes = body == null ? Buffer.buffer() : Buffer.buffer(Json.bytes(body));
    return http.call(
        method, route, request -> request.idleTimeout(ANSWER_TIMEOUT_MS).send(bytes), answer);
  }
}
