package dev.edgewise.coordinator;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.api.internal.HostReport;
import dev.edgewise.coordinator.consolidation.ConsolidationQuery;
import dev.edgewise.node.core.cloud.GetSpend;
import dev.edgewise.node.core.port.SettingChecks;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.peer.Query;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.feature.Feature;
import dev.edgewise.node.server.http.HttpRoutes;
import dev.edgewise.node.server.service.FleetService;
import io.vertx.core.Future;
import java.util.function.Function;

/**
 * Gives every node the coordinator's settings, and the routes that it passes on to the coordinator.
 */
public final class CoordinatorFeature implements Feature<CoordinatorSettings> {
  public CoordinatorFeature() {}

  @Override
  public Class<CoordinatorSettings> settingsType() {
    return CoordinatorSettings.class;
  }

  @Override
  public void checkForMember(CoordinatorSettings settings) {
    SettingChecks.check(
        settings.cells() == null && settings.cloud() == null && settings.consolidation() == null,
        "cells, cloud and consolidation are settings of the coordinator; start this node with 'edgewise coordinator'");
  }

  @Override
  public void install(CoordinatorSettings settings, Parts parts, Registry registry) {
    HttpRoutes routes = registry.routes();
    FleetService fleet = parts.fleet();
    Function<Query<?>, Future<?>> ask = query -> parts.calls().ask(fleet.coordinator(), query);
    routes.json(
        "getSpend",
        Action.READ,
        request ->
            ask.apply(
                new GetSpend(
                    request.caller().tenantListed(request.text("tenant")),
                    request.number("days", 1))));
    routes.json(
        "getCells",
        Action.READ,
        request -> ask.apply(new Queries.GetCells(request.visibleTenant())));
    // Reports decide which hosts are put to sleep, so they are no tenant's business.
    routes.add(
        "reportHost",
        Action.ADMINISTER,
        HostReport.class,
        (request, report) ->
            request.reply(200, ask.apply(new ConsolidationQuery.ReportHost(report))));
    routes.json(
        "planConsolidation", Action.READ, request -> ask.apply(new ConsolidationQuery.Plan()));
    routes.json(
        "startConsolidation",
        Action.ADMINISTER,
        request ->
            request.audited(
                parts.calls().ask(fleet.coordinator(), new ConsolidationQuery.Start()),
                run -> AuditAction.CONSOLIDATION_START.on(run.id())));
    routes.json(
        "getConsolidationRun",
        Action.ADMINISTER,
        request -> ask.apply(new ConsolidationQuery.GetRun(request.path("id"))));
    // These two are never passed on, so that no member can change the roster. On a coordinator,
    // Coordinator.install replaces them.
    routes.add(
        "invite",
        Action.ADMINISTER,
        Admin.InvitationRequest.class,
        (request, wanted) -> {
          throw fleet.onlyAtCoordinator();
        });
    routes.add(
        "revokeNode",
        Action.ADMINISTER,
        request -> {
          throw fleet.onlyAtCoordinator();
        });
  }
}
