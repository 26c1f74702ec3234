package dev.edgewise.api.internal.client;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Times an outage from its first failure. One step at a time may use it. */
public final class Patience {
  private @Nullable Long sinceNanos;

  /** Takes a failure, and returns whether the outage is still shorter than that. */
  public boolean lasts(Duration longest) {
    if (sinceNanos == null) {
      sinceNanos = System.nanoTime();
    }
    return System.nanoTime() - sinceNanos < longest.toNanos();
  }

  /** Ends the outage. */
  public void renew() {
    sinceNanos = null;
  }
}
