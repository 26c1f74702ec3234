package dev.edgewise.node.server.http;

import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.audit.AuditList;

/** The operation that lists the audit trail. */
public final class AuditRoutes {
  private AuditRoutes() {}

  public static void addTo(HttpRoutes routes, AuditList list, Loop loop) {
    routes.json(
        "listAudit",
        Action.READ,
        request ->
            list.page(
                new AuditList.Selection(
                    request.caller().tenantListed(request.text("tenant")),
                    request.parsed("action", AuditAction::labelsFor),
                    request.since(loop.wallTime()),
                    request.number("limit", JobRoutes.DEFAULT_PAGE),
                    request.text("cursor"))));
  }
}
