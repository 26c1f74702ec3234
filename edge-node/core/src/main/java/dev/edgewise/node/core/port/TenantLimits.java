package dev.edgewise.node.core.port;

import java.util.Map;

/**
 * What each tenant may have of a node.
 *
 * @param others applies to every tenant that is not named
 */
public record TenantLimits(Map<String, Tenant> named, Tenant others) {
  /** Equal shares, and no caps but the node's own. */
  public static final TenantLimits EQUAL =
      new TenantLimits(Map.of(), new Tenant(1, QueueLimit.NONE));

  /**
   * One tenant's part.
   *
   * @param share of a contended node, relative to the shares of the others that want it
   * @param cap on its unfinished jobs
   */
  public record Tenant(double share, QueueLimit cap) {}

  public TenantLimits {
    named = Map.copyOf(named);
  }

  public double share(String tenant) {
    return named.getOrDefault(tenant, others).share();
  }

  public QueueLimit cap(String tenant) {
    return named.getOrDefault(tenant, others).cap();
  }
}
