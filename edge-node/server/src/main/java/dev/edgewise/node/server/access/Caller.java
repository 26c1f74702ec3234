package dev.edgewise.node.server.access;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.AuditEntry;
import io.vertx.core.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** Whoever a valid token stands for, and the way that their request came. */
public record Caller(AuditEntry.Actor actor) {
  /** The way that a request came. The address is the client's, where that is known. */
  public record Channel(String name, @Nullable String address) {
    public static final Channel BUS = new Channel("bus", null);

    /** The event bus of an application that runs the node, from inside that process. */
    public static final Channel PROCESS = new Channel("process", null);

    public static Channel http(@Nullable SocketAddress client) {
      return new Channel("http", client == null ? null : client.hostAddress());
    }

    public static Channel bridge(@Nullable SocketAddress client) {
      return new Channel("bridge", client == null ? null : client.hostAddress());
    }
  }

  public Admin.Role role() {
    return actor.role();
  }

  public String tenant() {
    return actor.tenant();
  }

  /** Returns the tenant whose jobs a request is about. Only an admin may name another. */
  public String tenantFor(@Nullable String named) {
    if (named != null && !named.equals(tenant()) && role() != Admin.Role.ADMIN) {
      throw new EdgewiseException(403, "this token is for the tenant '" + tenant() + "' only");
    }
    return requireNonNullElse(named, tenant());
  }

  /** Returns the tenant to which a list is limited; null, for all, if an admin names none. */
  public @Nullable String tenantListed(@Nullable String named) {
    return named == null && role() == Admin.Role.ADMIN ? null : tenantFor(named);
  }
}
