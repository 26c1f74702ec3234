package dev.edgewise.node.server.export;

import dev.edgewise.api.EdgewiseException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Works out the {@link Ratio} of the latest jobs: one at a time, off the loop, and not often. */
public final class RecentRatios {
  private static final int MOST_JOBS = 200;
  private static final int LEAST_JOBS = 10;
  private static final int MAX_JOB_SERVER_PAIRS = 20_000;
  private static final long KEEP_MS = 10_000;

  private final Context context;
  private final Exporter exporter;
  private final Map<Optional<String>, Future<Ratio>> byTenant = new HashMap<>();

  public RecentRatios(Exporter exporter, Context context) {
    this.context = context;
    this.exporter = exporter;
  }

  /** A null tenant means all. */
  public Future<Ratio> of(@Nullable String tenant) {
    Optional<String> key = Optional.ofNullable(tenant);
    Future<Ratio> kept = byTenant.get(key);
    if (kept != null) {
      return kept;
    }
    if (!byTenant.values().stream().allMatch(Future::isComplete)) {
      throw new EdgewiseException(429, "the node works out one ratio at a time");
    }
    int servers = exporter.servers();
    int limit =
        Math.max(LEAST_JOBS, Math.min(MOST_JOBS, MAX_JOB_SERVER_PAIRS / Math.max(1, servers)));
    Future<Ratio> ratio =
        exporter
            .sample(tenant, limit)
            .compose(jobs -> context.executeBlocking(() -> Ratio.of(jobs), false));
    byTenant.put(key, ratio);
    return ratio.andThen(done -> context.owner().setTimer(KEEP_MS, stale -> byTenant.remove(key)));
  }
}
