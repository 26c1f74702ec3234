package dev.edgewise.node.http;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.access.Action;
import dev.edgewise.node.service.Administration;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;

/** The operations on tokens and on the fleet. */
final class AdminRoutes {
  private AdminRoutes() {}

  static Map<String, Operation> operations(Administration admin) {
    return Map.of(
        "createToken",
            administer(
                request ->
                    created(
                        request,
                        admin.book().create(HttpApi.body(request, Admin.TokenRequest.class)))),
        "listTokens",
            administer(
                request ->
                    Answers.json(request, 200, new Admin.TokenList(admin.tokens().issued()))),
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
                        request,
                        admin.invite(HttpApi.body(request, Admin.InvitationRequest.class)))),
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
