package dev.edgewise.node.content;

import static java.util.Objects.requireNonNull;

import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.store.Chunk;
import dev.edgewise.learning.forecast.TransferLog;
import dev.edgewise.learning.forecast.TransferRates;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How chunks were served, and how fast. For any thread. */
public final class CacheStats {
  /**
   * Nanoseconds a byte, until they are measured: a gigabit LAN within the site, a little over 100
   * Mbit/s to other sites, and 100 Mbit/s to origins.
   */
  static final ContentQuery.Rates ASSUMED =
      new ContentQuery.Rates(
          TransferRates.assumed(10), TransferRates.assumed(70), TransferRates.assumed(80));

  private static final double ASSUMED_STORE_NANOS_PER_BYTE = 4;

  private static final long BYPASS_COST = 100;
  private static final long MAX_STORE_COST = 10_000;
  private static final long BLOCK_MICROS = 100_000;

  /** What really happened to a request for a chunk. */
  public enum Service {
    HIT,
    RELAY,
    BYPASS,
    FETCH
  }

  /** Why a request could not be served as planned. */
  public enum Failure {
    DAMAGED,
    PEER,
    OWNER,
    DISK
  }

  enum Route {
    SITE,
    OTHER_SITE,
    ORIGIN,
    STORE
  }

  private final @Nullable Costs configured;

  // Guarded by this.
  private final Map<Service, Long> requests = new EnumMap<>(Service.class);
  private final Map<Service, Long> bytes = new EnumMap<>(Service.class);
  private final Map<Failure, Long> failures = new EnumMap<>(Failure.class);
  private final Map<Route, TransferLog> logs =
      Map.of(
          Route.SITE, new TransferLog(ASSUMED.site().bulk(), BLOCK_MICROS),
          Route.OTHER_SITE, new TransferLog(ASSUMED.otherSite().bulk(), BLOCK_MICROS),
          Route.ORIGIN, new TransferLog(ASSUMED.origin().bulk(), BLOCK_MICROS),
          Route.STORE, new TransferLog(ASSUMED_STORE_NANOS_PER_BYTE, BLOCK_MICROS));
  private long cost;

  CacheStats(@Nullable Costs configured) {
    this.configured = configured;
  }

  public synchronized long requests(Service service) {
    return requests.getOrDefault(service, 0L);
  }

  public synchronized long bytes(Service service) {
    return bytes.getOrDefault(service, 0L);
  }

  public synchronized long failures(Failure cause) {
    return failures.getOrDefault(cause, 0L);
  }

  /** Returns the cost so far, each request at the prices of its time. */
  public synchronized long cost() {
    return cost;
  }

  synchronized void served(Service service, Chunk chunk) {
    requests.merge(service, 1L, Long::sum);
    bytes.merge(service, (long) chunk.bytes().length, Long::sum);
    Costs prices = costs();
    cost +=
        switch (service) {
          case HIT -> 0;
          case RELAY -> prices.relay();
          case BYPASS -> prices.bypass();
          case FETCH -> prices.fetch();
        };
  }

  synchronized void countFailure(Failure cause) {
    failures.merge(cause, 1L, Long::sum);
  }

  synchronized void timed(Route route, Chunk chunk, long startNanos) {
    long now = System.nanoTime();
    requireNonNull(logs.get(route))
        .observe(now / 1_000, chunk.bytes().length, (double) Math.max(1, now - startNanos));
  }

  ContentQuery.Rates rates() {
    return new ContentQuery.Rates(rates(Route.SITE), rates(Route.OTHER_SITE), rates(Route.ORIGIN));
  }

  private synchronized TransferRates rates(Route route) {
    return requireNonNull(logs.get(route)).rates(System.nanoTime() / 1_000);
  }

  /**
   * Returns the configured costs, or else derives them from the measured rates. A fetch costs a
   * bypass plus a write to the disk. A relay is capped at a bypass, as the policies require.
   */
  Costs costs() {
    if (configured != null) {
      return configured;
    }
    double origin = rates(Route.ORIGIN).bulk();
    return new Costs(
        inBypasses(rates(Route.SITE).bulk() / origin, BYPASS_COST),
        BYPASS_COST,
        BYPASS_COST + inBypasses(rates(Route.STORE).bulk() / origin, MAX_STORE_COST));
  }

  private static long inBypasses(double share, long most) {
    return Math.max(1, Math.min(most, Math.round(share * BYPASS_COST)));
  }
}
