package dev.edgewise.node.server.http;

import dev.edgewise.api.internal.Admin;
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
        (request, wanted) -> request.reply(201, own.get().create(wanted)));
    routes.jsonAtOnce(
        "listTokens", Action.ADMINISTER, request -> new Admin.TokenList(tokens.issued()));
    routes.json(
        "revokeToken",
        Action.ADMINISTER,
        request ->
            own.get()
                .revoke(request.path("id"))
                .map(revoked -> new Admin.TokenList(tokens.issued())));
  }
}
