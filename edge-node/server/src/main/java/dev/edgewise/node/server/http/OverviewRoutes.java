package dev.edgewise.node.server.http;

import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.export.Exporter;
import dev.edgewise.node.server.export.RecentRatios;
import dev.edgewise.node.server.service.ActivityService;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;

/** The operations that show the fleet at work. A token sees its own tenant, and an admin's all. */
public final class OverviewRoutes {
  private static final int DEFAULT_SECONDS = 60;
  private static final int DEFAULT_EXPORT = 2_000;

  private OverviewRoutes() {}

  public static void addTo(
      HttpRoutes routes, ActivityService activity, Exporter exporter, RecentRatios ratios) {
    routes.json(
        "getActivity",
        Action.READ,
        request ->
            activity.survey(
                request.caller(), Duration.ofSeconds(request.number("seconds", DEFAULT_SECONDS))));
    routes.json("getRatio", Action.READ, request -> ratios.of(request.visibleTenant()));
    routes.add(
        "exportInstance",
        Action.READ,
        request ->
            exporter
                .export(request.visibleTenant(), request.number("limit", DEFAULT_EXPORT))
                .onComplete(
                    json -> request.send("application/json", Buffer.buffer(json)), request::fail));
  }
}
