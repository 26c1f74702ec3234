package dev.edgewise.node.server.http;

import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.node.core.learning.Models;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.support.Futures;

/** The operations on this node's learned models. */
public final class ModelRoutes {
  private ModelRoutes() {}

  public static void addTo(HttpRoutes routes, Models models) {
    routes.jsonAtOnce("listModels", Action.READ, request -> new ModelInfo.Listing(models.list()));
    routes.jsonAtOnce("getModel", Action.READ, request -> models.describe(request.path("name")));
    routes.json(
        "resetModel",
        Action.ADMINISTER,
        request ->
            request.audited(
                Futures.<ModelInfo>of(reply -> models.reset(request.path("name"), reply::ok)),
                afresh -> AuditAction.MODEL_RESET.on(request.path("name"))));
  }
}
