package dev.edgewise.node.server;

import dev.edgewise.api.JobHandler;
import io.vertx.core.Vertx;
import java.util.List;

/** A program that runs a node on its own Vert.x, and the handlers that it brings. */
public record Application(Vertx vertx, List<JobHandler> handlers) {
  public Application {
    handlers = List.copyOf(handlers);
  }
}
