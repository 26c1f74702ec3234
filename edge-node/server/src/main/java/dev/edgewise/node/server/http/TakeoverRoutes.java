package dev.edgewise.node.server.http;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.node.core.copies.TakeoverOrders;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.support.Futures;

/** The operator's word that a node is dead. */
public final class TakeoverRoutes {
  private TakeoverRoutes() {}

  public static void addTo(HttpRoutes routes, TakeoverOrders orders) {
    routes.json(
        "takeOverNode",
        Action.ADMINISTER,
        request -> {
          String node = request.path("name");
          return request.audited(
              Futures.<Admin.TakeoverReport>of(reply -> orders.order(node, reply)),
              report ->
                  AuditAction.NODE_TAKEOVER
                      .on(node)
                      .with(report.successor() == null ? "no copy" : "by " + report.successor()));
        });
  }
}
