package dev.edgewise.node.http;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.access.Action;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.export.Exporter;
import dev.edgewise.node.metrics.NodeMetrics;
import dev.edgewise.node.service.Services;
import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;
import java.util.Optional;

/** The operations on nodes, and on this one. */
final class NodeRoutes {
  private static final int DEFAULT_EXPORT = 2_000;

  private final Services services;
  private final NodeMetrics metrics;
  private final Buffer contract;
  private final Exporter exporter;

  NodeRoutes(Context context, Services services, NodeMetrics metrics, Buffer contract) {
    this.services = services;
    this.metrics = metrics;
    this.contract = contract;
    this.exporter = new Exporter(services, context);
  }

  Map<String, Operation> operations() {
    return Map.of(
        "health", new Operation(null, this::health),
        "metrics", new Operation(Action.READ, this::metrics),
        "contract",
            new Operation(Action.READ, request -> send(request, "application/yaml", contract)),
        "getNode",
            new Operation(
                Action.READ, request -> Answers.json(request, 200, services.nodes().self())),
        "listNodes", new Operation(Action.READ, this::list),
        "exportInstance", new Operation(Action.READ, this::export),
        "setPolicy", new Operation(Action.ADMINISTER, this::setPolicy),
        "drainNode", new Operation(Action.ADMINISTER, this::drain));
  }

  private void drain(RoutingContext request) {
    String name = request.pathParam("name");
    if (!services.admin().homes(services.core()).contains(name)) {
      throw new EdgewiseException(404, "no node '" + name + "'; 'edgewise nodes' lists them");
    }
    Answers.json(request, services.calls().ask(name, new Query.Drain()));
  }

  private void metrics(RoutingContext request) {
    send(
        request,
        "text/plain; version=0.0.4; charset=utf-8",
        Buffer.buffer(metrics.scrape(services.core().peers().all())));
  }

  private void list(RoutingContext request) {
    Answers.json(
        request,
        200,
        services
            .nodes()
            .page(
                Parameters.limit(request, JobRoutes.DEFAULT_PAGE),
                Parameters.text(request, "cursor")));
  }

  private void health(RoutingContext request) {
    Optional<String> complaint =
        services
            .core()
            .submissions()
            .obstacle()
            .map(reason -> " takes no new jobs: " + reason)
            .or(() -> services.admin().trouble().map(trouble -> " needs attention: " + trouble));
    if (complaint.isPresent()) {
      throw new EdgewiseException(503, services.core().profile().name() + complaint.get());
    }
    send(request, "text/plain; charset=utf-8", Buffer.buffer("ok\n"));
  }

  private void setPolicy(RoutingContext request) {
    services.core().use(Policy.named(request.body().asJsonObject().getString("policy")));
    Answers.json(request, 200, services.nodes().self());
  }

  private void export(RoutingContext request) {
    exporter
        .export(
            HttpApi.caller(request).tenantListed(null), Parameters.limit(request, DEFAULT_EXPORT))
        .onComplete(json -> send(request, "application/json", Buffer.buffer(json)), request::fail);
  }

  private static void send(RoutingContext request, String type, Buffer body) {
    request.response().putHeader(HttpHeaders.CONTENT_TYPE, type).end(body);
  }
}
