package dev.edgewise.node.server.http;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.service.DrainService;
import dev.edgewise.node.server.service.FleetService;
import dev.edgewise.node.server.service.NodeService;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The operations on nodes, and on this one. */
public final class NodeRoutes {
  private NodeRoutes() {}

  public static void addTo(
      HttpRoutes routes,
      NodeService nodes,
      FleetService fleet,
      Consumer<Policy> policy,
      Supplier<String> metrics) {
    routes.add(
        "health",
        null,
        request -> {
          nodes.checkHealth();
          request.send("text/plain; charset=utf-8", Buffer.buffer("ok\n"));
        });
    routes.add(
        "metrics",
        Action.READ,
        request ->
            request.send("text/plain; version=0.0.4; charset=utf-8", Buffer.buffer(metrics.get())));
    routes.jsonAtOnce("getNode", Action.READ, request -> nodes.self());
    routes.jsonAtOnce(
        "listNodes",
        Action.READ,
        request ->
            nodes.page(request.number("limit", JobRoutes.DEFAULT_PAGE), request.text("cursor")));
    routes.jsonAtOnce("getFleet", Action.READ, request -> fleet.directory());
    routes.json(
        "setPolicy",
        Action.ADMINISTER,
        request -> {
          policy.accept(Policy.live(request.context().body().asJsonObject().getString("policy")));
          return request.audited(
              Future.succeededFuture(nodes.self()),
              node -> AuditAction.POLICY_SET.on(node.name()).with(node.policy()));
        });
  }

  public static void addDrainsTo(HttpRoutes routes, DrainService drains) {
    routes.json(
        "drainNode",
        Action.ADMINISTER,
        request -> drains.drain(request.caller(), request.path("name")));
    routes.json(
        "drainNodeForRestart",
        Action.ADMINISTER,
        request -> drains.drainForRestart(request.caller(), request.path("name")));
  }
}
