package dev.edgewise.node.server.http;

import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.api.internal.SecretInfo;
import dev.edgewise.api.internal.SecretValue;
import dev.edgewise.api.internal.format.SecretNames;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.secret.Secrets;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.support.Futures;
import io.vertx.ext.web.RequestBody;

/** The operations on secrets. None gives a value back. */
public final class SecretRoutes {
  private SecretRoutes() {}

  public static void addTo(HttpRoutes routes, Secrets secrets) {
    routes.json(
        "listSecrets",
        Action.READ,
        request -> {
          String tenant = request.caller().tenantListed(request.text("tenant"));
          return Futures.<SecretInfo.Listing>of(reply -> secrets.list(tenant, reply));
        });
    routes.json(
        "putSecret",
        Action.SUBMIT,
        request -> {
          String tenant = request.tenant();
          String name = name(request);
          SecretValue value = value(request.context().body());
          return request.audited(
              Futures.<SecretInfo.Changed>of(reply -> secrets.put(tenant, name, value, reply)),
              put -> AuditAction.SECRET_PUT.on(name).of(tenant));
        });
    routes.json(
        "removeSecret",
        Action.SUBMIT,
        request -> {
          String tenant = request.tenant();
          String name = name(request);
          return request.audited(
              Futures.<SecretInfo.Changed>of(reply -> secrets.remove(tenant, name, reply)),
              removed -> AuditAction.SECRET_REMOVE.on(name).of(tenant));
        });
  }

  private static String name(ApiRequest request) {
    return Refusals.ifMalformed(() -> SecretNames.check(request.path("name")));
  }

  // The body is the bare value, since a parser's complaint about JSON could quote it.
  private static SecretValue value(RequestBody body) {
    return Refusals.ifMalformed(
        () -> SecretValue.of(body.isEmpty() ? new byte[0] : body.buffer().getBytes()));
  }
}
