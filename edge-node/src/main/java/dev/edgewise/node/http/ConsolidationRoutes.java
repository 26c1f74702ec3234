package dev.edgewise.node.http;

import dev.edgewise.api.internal.HostReport;
import dev.edgewise.node.access.Action;
import dev.edgewise.node.calls.FleetQuery;
import dev.edgewise.node.service.Services;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;
import java.util.function.Function;

/** The operations on VMs and their hosts, which the coordinator answers. */
final class ConsolidationRoutes {
  private ConsolidationRoutes() {}

  static Map<String, Operation> operations(Services services) {
    return Map.of(
        // Reports decide which hosts are put to sleep, so they are no tenant's business.
        "reportHost",
            relay(
                services,
                Action.ADMINISTER,
                request -> new FleetQuery.ReportHost(HttpApi.body(request, HostReport.class))),
        "planConsolidation",
            relay(services, Action.READ, request -> new FleetQuery.PlanConsolidation()),
        "startConsolidation",
            relay(services, Action.ADMINISTER, request -> new FleetQuery.StartConsolidation()),
        "getConsolidationRun",
            relay(
                services,
                Action.ADMINISTER,
                request -> new FleetQuery.GetConsolidationRun(request.pathParam("id"))));
  }

  private static Operation relay(
      Services services, Action action, Function<RoutingContext, FleetQuery<?>> query) {
    return new Operation(
        action,
        request ->
            Answers.json(
                request,
                services.calls().ask(services.admin().coordinator(), query.apply(request))));
  }
}
