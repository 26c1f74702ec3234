package dev.edgewise.node.http;

import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.node.access.Action;
import dev.edgewise.node.models.Models;
import java.util.Map;

/** The operations on this node's learned models. */
final class ModelRoutes {
  private ModelRoutes() {}

  static Map<String, Operation> operations(Models models) {
    return Map.of(
        "listModels",
            new Operation(
                Action.READ,
                request -> Answers.json(request, 200, new ModelInfo.Listing(models.list()))),
        "getModel",
            new Operation(
                Action.READ,
                request -> Answers.json(request, 200, models.describe(request.pathParam("name")))),
        "resetModel",
            new Operation(
                Action.ADMINISTER,
                request ->
                    models.reset(
                        request.pathParam("name"), afresh -> Answers.json(request, 200, afresh))));
  }
}
