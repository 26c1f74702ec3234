package dev.edgewise.api.internal.client;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Times an outage from its first failure. One step at a time may use it. */
public final class OutageTimer {
  private @Nullable Long sinceNanos;

  /** Call it after each failure. The first call starts the timer. */
  public boolean isShorterThan(Duration longest) {
    if (sinceNanos == null) {
      sinceNanos = System.nanoTime();
    }
    return System.nanoTime() - sinceNanos < longest.toNanos();
  }

  /** Ends the outage. */
  public void reset() {
    sinceNanos = null;
  }
}
