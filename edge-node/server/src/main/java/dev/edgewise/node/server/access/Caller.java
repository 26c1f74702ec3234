package dev.edgewise.node.server.access;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Admin;
import org.jspecify.annotations.Nullable;

/** Whoever a valid token stands for. */
public record Caller(Admin.Role role, String tenant) {
  /** Returns the tenant whose jobs a request is about. Only an admin may name another. */
  public String tenantFor(@Nullable String named) {
    if (named != null && !named.equals(tenant) && role != Admin.Role.ADMIN) {
      throw new EdgewiseException(403, "this token is for the tenant '" + tenant + "' only");
    }
    return requireNonNullElse(named, tenant);
  }

  /** Returns the tenant to which a list is limited; null, for all, if an admin names none. */
  public @Nullable String tenantListed(@Nullable String named) {
    return named == null && role == Admin.Role.ADMIN ? null : tenantFor(named);
  }
}
