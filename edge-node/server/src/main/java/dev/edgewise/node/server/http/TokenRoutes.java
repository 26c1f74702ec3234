package dev.edgewise.node.server.http;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.access.TokenStore;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.server.service.FleetService;
import java.util.function.Supplier;

/** The operations on tokens. In a fleet, only the coordinator issues and revokes them. */
public final class TokenRoutes {
  private TokenRoutes() {}

  public static void addTo(HttpRoutes routes, Tokens tokens, TokenStore store, FleetService fleet) {
    Supplier<TokenStore> own =
        () -> {
          if (fleet.isInFleet() && !fleet.isCoordinator()) {
            throw fleet.onlyAtCoordinator();
          }
          return store;
        };
    routes.add(
        "createToken",
        Action.ADMINISTER,
        Admin.TokenRequest.class,
        (request, wanted) ->
            request.reply(
                201,
                request.audited(
                    own.get().create(wanted),
                    made -> event(AuditAction.TOKEN_CREATE, made.info()))));
    routes.jsonAtOnce(
        "listTokens", Action.ADMINISTER, request -> new Admin.TokenList(tokens.issued()));
    routes.json(
        "revokeToken",
        Action.ADMINISTER,
        request ->
            request
                .audited(
                    own.get().revoke(request.path("id")),
                    revoked -> event(AuditAction.TOKEN_REVOKE, revoked))
                .map(revoked -> new Admin.TokenList(tokens.issued())));
  }

  private static AuditAction.Event event(AuditAction action, Admin.TokenInfo token) {
    return action
        .on(token.id())
        .of(token.tenant())
        .with("role " + token.role().label() + (token.note() == null ? "" : ": " + token.note()));
  }
}
