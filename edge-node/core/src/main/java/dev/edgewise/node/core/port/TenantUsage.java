package dev.edgewise.node.core.port;

import dev.edgewise.api.ByteSize;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Counts each tenant's jobs and bytes in one queue, so that no tenant can fill it. */
public final class TenantUsage {
  /*
   * Within the last tenth of either limit, a tenant may add only while it holds less than is still
   * free. So one tenant can have nine tenths, the next half of the rest, and so on.
   */
  private static final int RESERVED_PART = 10;

  private static final class Held {
    int jobs;
    long bytes;
  }

  private final QueueLimit limit;
  private final Held all = new Held();
  private final Map<String, Held> byTenant = new HashMap<>();

  public TenantUsage(QueueLimit limit) {
    this.limit = limit;
  }

  /** Counts a job in, whether or not there is room for it. */
  public void add(String tenant, long bytes) {
    change(tenant, 1, bytes);
  }

  public void remove(String tenant, long bytes) {
    change(tenant, -1, -bytes);
  }

  public int jobs() {
    return all.jobs;
  }

  /** Returns whether the queue takes one more job of a tenant that has no cap of its own. */
  public boolean hasRoom(String tenant, long bytes) {
    return limitAgainst(tenant, bytes, QueueLimit.NONE).isEmpty();
  }

  /**
   * Says which limit one more job would pass, if any. A first job may have more bytes than a limit,
   * or it could never run.
   */
  public Optional<String> limitAgainst(String tenant, long bytes, QueueLimit cap) {
    if (all.jobs >= limit.jobs()) {
      return Optional.of(
          "it holds its limit of %d unfinished jobs (limits.jobs)".formatted(limit.jobs()));
    }
    if (all.jobs > 0 && all.bytes + bytes > limit.bytes()) {
      return Optional.of(
          "it holds its limit of %s of unfinished jobs (limits.jobBytes)"
              .formatted(new ByteSize(limit.bytes())));
    }
    Held own = byTenant.get(tenant);
    if (own == null) {
      return Optional.empty();
    }
    if (own.jobs >= cap.jobs()) {
      return Optional.of(
          "%s has its limit of %d unfinished jobs (tenants.%s.jobs, or else limits.tenantJobs)"
              .formatted(named(tenant), cap.jobs(), tenant));
    }
    if (own.bytes + bytes > cap.bytes()) {
      return Optional.of(
          "%s has its limit of %s of unfinished jobs (tenants.%s.jobBytes, or else limits.tenantJobBytes)"
              .formatted(named(tenant), new ByteSize(cap.bytes()), tenant));
    }
    if (isReserved(own.jobs, 1, all.jobs, limit.jobs())) {
      return Optional.of(
          "%s has %d unfinished jobs, and the rest of limits.jobs is kept for other tenants"
              .formatted(named(tenant), own.jobs));
    }
    if (isReserved(own.bytes, bytes, all.bytes, limit.bytes())) {
      return Optional.of(
          "%s has %d unfinished jobs, and the rest of limits.jobBytes is kept for other tenants"
              .formatted(named(tenant), own.jobs));
    }
    return Optional.empty();
  }

  private static boolean isReserved(long own, long more, long used, long limit) {
    long free = limit - used;
    return free - more < limit / RESERVED_PART && own >= free;
  }

  private static String named(String tenant) {
    return "the tenant '" + tenant + "'";
  }

  private void change(String tenant, int jobs, long bytes) {
    Held own = byTenant.computeIfAbsent(tenant, first -> new Held());
    own.jobs += jobs;
    own.bytes += bytes;
    all.jobs += jobs;
    all.bytes += bytes;
    if (own.jobs == 0) {
      byTenant.remove(tenant);
    }
  }
}
