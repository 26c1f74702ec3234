package dev.edgewise.node.server.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.JobQuery;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.server.audit.AuditTrail;
import dev.edgewise.node.server.service.Since;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A request whose token has passed, and whose parameters and body the OpenAPI file has checked. */
public final class ApiRequest {
  private final RoutingContext context;
  private final @Nullable Caller caller;
  private final AuditTrail audit;

  ApiRequest(RoutingContext context, @Nullable Caller caller, AuditTrail audit) {
    this.context = context;
    this.caller = caller;
    this.audit = audit;
  }

  public Caller caller() {
    return requireNonNull(caller, "the operation takes no token");
  }

  public String path(String name) {
    return context.pathParam(name);
  }

  public @Nullable String text(String name) {
    return context.queryParams().get(name);
  }

  public <T> @Nullable T parsed(String name, Function<String, T> parser) {
    String text = text(name);
    return text == null ? null : Refusals.ifMalformed(() -> parser.apply(text));
  }

  public int number(String name, int unlessGiven) {
    return requireNonNullElse(number(name), unlessGiven);
  }

  /** Reads a whole number. The OpenAPI check also lets through such spellings as 5.0. */
  @Nullable Integer number(String name) {
    return parsed(name, text -> new BigDecimal(text).intValue());
  }

  /** Returns the token's tenant, or the one that an admin names. */
  String tenant() {
    String tenant = caller().tenantFor(text("tenant"));
    return Refusals.ifMalformed(
        () -> {
          Admin.checkName("tenant", tenant);
          return tenant;
        });
  }

  /** Returns the one tenant that the token may see; null, for all, if it is an admin's. */
  public @Nullable String visibleTenant() {
    return caller().tenantListed(null);
  }

  /** Returns the work's result, once the audit trail says that this request's caller did it. */
  public <T> Future<T> audited(Future<T> work, Function<T, AuditAction.Event> event) {
    return audit.recordAfter(work, caller(), event);
  }

  /** Sends the value as JSON, or refuses the request. */
  public void reply(int status, Future<?> body) {
    body.onComplete(value -> reply(status, value), context::fail);
  }

  void reply(int status, Object body) {
    context.response().setStatusCode(status);
    send("application/json", Buffer.buffer(Wire.bytes(body)));
  }

  void send(String type, Buffer body) {
    context.response().putHeader(HttpHeaders.CONTENT_TYPE, type).end(body);
  }

  void fail(Throwable failure) {
    context.fail(failure);
  }

  RoutingContext context() {
    return context;
  }

  JobQuery job() {
    return new JobQuery(path("id"), text("home"), text("tenant"), parsed("wait", Durations::parse));
  }

  @Nullable Instant since(Instant now) {
    return parsed("since", text -> Since.parse(text, now));
  }
}
