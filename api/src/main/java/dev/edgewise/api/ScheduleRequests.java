package dev.edgewise.api;

import dev.edgewise.api.internal.format.ScheduleNames;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import java.util.List;

/** The client's requests about schedules and about jobs for every node, which go over HTTP. */
final class ScheduleRequests {

  private record Schedules(List<Schedule> items, List<String> unreachable) {}

  private record Jobs(List<Job> items, List<String> unreachable) {}

  private final JsonCalls http;

  ScheduleRequests(JsonCalls http) {
    this.http = http;
  }

  Future<Schedule> add(String name, ScheduleSpec spec) {
    return http.call(HttpMethod.PUT, routeOf(name), spec, Schedule.class);
  }

  Future<Page<Schedule>> list() {
    return http.call(HttpMethod.GET, "/v1/schedules", null, Schedules.class)
        .map(all -> new Page<>(all.items(), null, all.unreachable()));
  }

  Future<Schedule> remove(String name) {
    return http.call(HttpMethod.DELETE, routeOf(name), null, Schedule.class);
  }

  Future<Page<Job>> submitToEveryNode(JobSpec job) {
    return http.call(HttpMethod.POST, "/v1/every-node", job, Jobs.class)
        .map(all -> new Page<>(all.items(), null, all.unreachable()));
  }

  private static String routeOf(String name) {
    return "/v1/schedules/" + ScheduleNames.check(name);
  }
}
