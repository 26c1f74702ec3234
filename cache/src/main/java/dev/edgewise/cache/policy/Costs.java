package dev.edgewise.cache.policy;

/**
 * What serving a request costs; a hit is free.
 *
 * @param relay reading it from another cache
 * @param bypass reading it from the origin without storing it
 * @param fetch storing it in a cache
 */
public record Costs(long relay, long bypass, long fetch) {
  private static final long MAX = 1_000_000;

  public Costs {
    if (relay < 1 || relay > bypass || bypass > fetch || fetch > MAX) {
      throw new IllegalArgumentException(
          "costs must satisfy 1 <= relay <= bypass <= fetch <= %d, not %d, %d and %d"
              .formatted(MAX, relay, bypass, fetch));
    }
  }

  public long of(Decision<?> decision) {
    long service =
        switch (decision.service()) {
          case HIT -> 0;
          case RELAY -> relay;
          case BYPASS -> bypass;
        };
    return service + (decision.fetch() == null ? 0 : fetch);
  }
}
