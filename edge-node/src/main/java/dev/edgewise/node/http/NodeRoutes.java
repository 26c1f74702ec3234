package dev.edgewise.node.http;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.node.export.Exporter;
import dev.edgewise.node.metrics.NodeMetrics;
import dev.edgewise.node.service.Services;
import io.vertx.core.Context;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;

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

  Map<String, Handler<RoutingContext>> operations() {
    return Map.of(
        "health", this::health,
        "metrics",
            request ->
                send(
                    request,
                    "text/plain; version=0.0.4; charset=utf-8",
                    Buffer.buffer(metrics.scrape(services.core().peers().all()))),
        "contract", request -> send(request, "application/yaml", contract),
        "getNode", request -> Answers.json(request, 200, services.nodes().self()),
        "listNodes",
            request ->
                Answers.json(
                    request,
                    200,
                    services
                        .nodes()
                        .page(
                            Parameters.limit(request, JobRoutes.DEFAULT_PAGE),
                            Parameters.text(request, "cursor"))),
        "setPolicy", this::setPolicy,
        "exportInstance", this::export);
  }

  private void health(RoutingContext request) {
    services
        .core()
        .submissions()
        .obstacle()
        .ifPresent(
            reason -> {
              throw new EdgewiseException(
                  503, services.core().profile().name() + " takes no new jobs: " + reason);
            });
    send(request, "text/plain; charset=utf-8", Buffer.buffer("ok\n"));
  }

  private void setPolicy(RoutingContext request) {
    services.core().use(Policy.named(request.body().asJsonObject().getString("policy")));
    Answers.json(request, 200, services.nodes().self());
  }

  private void export(RoutingContext request) {
    exporter
        .export(HttpApi.caller(request).tenant(), Parameters.limit(request, DEFAULT_EXPORT))
        .onComplete(json -> send(request, "application/json", Buffer.buffer(json)), request::fail);
  }

  private static void send(RoutingContext request, String type, Buffer body) {
    request.response().putHeader(HttpHeaders.CONTENT_TYPE, type).end(body);
  }
}
