package dev.edgewise.node.server.http;

import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.api.internal.FunctionInfo;
import dev.edgewise.api.internal.FunctionSpec;
import dev.edgewise.api.internal.format.CallFields;
import dev.edgewise.node.core.function.Deployments;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.support.Futures;

/** The operations that deploy, list and remove functions. */
public final class FunctionRoutes {
  private FunctionRoutes() {}

  public static void addTo(HttpRoutes routes, Deployments functions) {
    routes.json(
        "listFunctions",
        Action.READ,
        request -> {
          String tenant = request.caller().tenantListed(request.text("tenant"));
          return Futures.<FunctionInfo.Listing>of(reply -> functions.list(tenant, reply));
        });
    routes.json(
        "getFunction",
        Action.READ,
        request -> {
          String tenant = request.tenant();
          String name = name(request);
          return Futures.<FunctionInfo>of(reply -> functions.describe(tenant, name, reply));
        });
    routes.add(
        "deployFunction",
        Action.SUBMIT,
        FunctionSpec.class,
        (request, spec) -> {
          String tenant = request.caller().tenant();
          String name = name(request);
          request.reply(
              200,
              request.audited(
                  Futures.<FunctionInfo.Deployed>of(
                      reply -> functions.deploy(tenant, name, spec, reply)),
                  deployed ->
                      AuditAction.FUNCTION_DEPLOY
                          .on(name)
                          .of(tenant)
                          .with("version " + deployed.version())));
        });
    routes.json(
        "removeFunction",
        Action.SUBMIT,
        request -> {
          String tenant = request.tenant();
          String name = name(request);
          return request.audited(
              Futures.<FunctionInfo.Removed>of(reply -> functions.remove(tenant, name, reply)),
              removed -> AuditAction.FUNCTION_REMOVE.on(name).of(tenant));
        });
  }

  private static String name(ApiRequest request) {
    return Refusals.ifMalformed(() -> CallFields.checkName(request.path("name")));
  }
}
