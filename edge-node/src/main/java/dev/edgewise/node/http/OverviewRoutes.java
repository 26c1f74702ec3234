package dev.edgewise.node.http;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.node.access.Action;
import dev.edgewise.node.calls.FleetQuery;
import dev.edgewise.node.export.RecentRatios;
import dev.edgewise.node.service.Activities;
import dev.edgewise.node.service.Services;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The operations that show the fleet at work. A token sees its own tenant, and an admin's all. */
final class OverviewRoutes {
  private static final int DEFAULT_SECONDS = 60;

  private OverviewRoutes() {}

  static Map<String, Operation> operations(Context context, Services services) {
    Activities activities = new Activities(services);
    RecentRatios ratios = new RecentRatios(services, context);
    return Map.of(
        "getActivity", read(request -> activities.survey(tenant(request), window(request))),
        "getRatio", read(request -> ratios.of(tenant(request))),
        "getCells",
            read(
                request ->
                    services
                        .calls()
                        .ask(
                            services.admin().coordinator(),
                            new FleetQuery.GetCells(tenant(request)))));
  }

  private static Operation read(Function<RoutingContext, Future<?>> answer) {
    return new Operation(Action.READ, request -> Answers.json(request, answer.apply(request)));
  }

  private static @Nullable String tenant(RoutingContext request) {
    return HttpApi.caller(request).tenantListed(null);
  }

  private static Duration window(RoutingContext request) {
    return Duration.ofSeconds(
        requireNonNullElse(
            Parameters.parsed(request, "seconds", Integer::valueOf), DEFAULT_SECONDS));
  }
}
