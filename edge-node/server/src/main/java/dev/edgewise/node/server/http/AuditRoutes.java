package dev.edgewise.node.server.http;

import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.audit.AuditList;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;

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
                    request.parsed("since", text -> time(text, loop.wallTime())),
                    request.number("limit", JobRoutes.DEFAULT_PAGE),
                    request.text("cursor"))));
  }

  private static Instant time(String text, Instant now) {
    try {
      if (text.matches("\\d{4}-\\d\\d-\\d\\d")) {
        return Instant.parse(text + "T00:00:00Z");
      }
      return text.matches("\\d{4}-.*")
          ? OffsetDateTime.parse(text).toInstant()
          : now.minus(Durations.parse(text));
    } catch (DateTimeParseException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "since must be a span such as 2h, a day such as 2026-01-31, or a time such as"
              + " 2026-01-31T12:00:00Z",
          e);
    }
  }
}
