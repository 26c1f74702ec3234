package dev.edgewise.node.server.access;

/** A bucket that fills at the rate, and holds one second's worth. */
final class RateLimit {
  private final int perSecond;
  private double available;
  private long filledAtMicros;

  RateLimit(int perSecond) {
    this.perSecond = perSecond;
  }

  boolean tryTake(long nowMicros) {
    available =
        Math.min(perSecond, available + (double) (nowMicros - filledAtMicros) / 1e6 * perSecond);
    filledAtMicros = nowMicros;
    boolean allowed = available >= 1;
    available -= allowed ? 1 : 0;
    return allowed;
  }
}
