package dev.edgewise.api;

import dev.edgewise.api.internal.format.ScheduleNames;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import java.util.List;

/** The client's requests about schedules and about jobs for every node, which go over HTTP. */
final class ScheduleRequests {

  private record Schedules(List<Schedule> items, List<String> unreachable) {}

  private record Jobs(List<Job> items, List<String> unreachable) {}

  private final Nodes nodes;

  ScheduleRequests(Nodes nodes) {
    this.nodes = nodes;
  }

  Future<Schedule> add(String name, ScheduleSpec spec) {
    String route = routeOf(name);
    return nodes.once(
        List.of(spec.job()), node -> node.http().call(HttpMethod.PUT, route, spec, Schedule.class));
  }

  Future<Page<Schedule>> list() {
    return nodes
        .repeatable(
            node -> node.http().call(HttpMethod.GET, "/v1/schedules", null, Schedules.class))
        .map(all -> new Page<>(all.items(), null, all.unreachable()));
  }

  Future<Schedule> remove(String name) {
    String route = routeOf(name);
    return nodes.repeatable(
        node -> node.http().call(HttpMethod.DELETE, route, null, Schedule.class));
  }

  Future<Page<Job>> submitToEveryNode(JobSpec job) {
    return nodes
        .once(
            List.of(job),
            node -> node.http().call(HttpMethod.POST, "/v1/every-node", job, Jobs.class))
        .map(all -> new Page<>(all.items(), null, all.unreachable()));
  }

  private static String routeOf(String name) {
    return "/v1/schedules/" + ScheduleNames.check(name);
  }
}
