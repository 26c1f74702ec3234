package dev.edgewise.node.http;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.access.Action;
import dev.edgewise.node.calls.FleetQuery;
import dev.edgewise.node.service.Administration;
import dev.edgewise.node.service.Services;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;

/** The operations on tokens and on the fleet. */
final class AdminRoutes {
  private AdminRoutes() {}

  static Map<String, Operation> operations(Services services) {
    Administration admin = services.admin();
    return Map.of(
        "getSpend",
        new Operation(
            Action.READ,
            request ->
                Answers.json(
                    request,
                    services
                        .calls()
                        .ask(
                            admin.coordinator(),
                            new FleetQuery.GetSpend(
                                HttpApi.caller(request)
                                    .tenantListed(Parameters.text(request, "tenant")),
                                requireNonNullElse(
                                    Parameters.parsed(request, "days", Integer::valueOf), 1))))),
        "createToken",
        administer(
            request ->
                created(
                    request, admin.book().create(HttpApi.body(request, Admin.TokenRequest.class)))),
        "listTokens",
        administer(
            request -> Answers.json(request, 200, new Admin.TokenList(admin.tokens().issued()))),
        "revokeToken",
        administer(
            request ->
                Answers.json(
                    request,
                    admin
                        .book()
                        .revoke(request.pathParam("id"))
                        .map(revoked -> new Admin.TokenList(admin.tokens().issued())))),
        "getFleet",
        new Operation(Action.READ, request -> Answers.json(request, 200, admin.directory())),
        "invite",
        administer(
            request ->
                created(
                    request, admin.invite(HttpApi.body(request, Admin.InvitationRequest.class)))),
        "revokeNode",
        administer(request -> Answers.json(request, admin.revoke(request.pathParam("name")))));
  }

  private static Operation administer(Handler<RoutingContext> handler) {
    return new Operation(Action.ADMINISTER, handler);
  }

  private static void created(RoutingContext request, Future<?> body) {
    body.onComplete(value -> Answers.json(request, 201, value), request::fail);
  }
}
