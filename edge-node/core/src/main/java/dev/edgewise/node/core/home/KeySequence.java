package dev.edgewise.node.core.home;

import dev.edgewise.node.core.port.Loop;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** Numbers that rise, also across restarts, and stay near the microsecond of the day's clock. */
final class KeySequence {
  private final Loop loop;
  private long last;

  KeySequence(Loop loop) {
    this.loop = loop;
  }

  void stayAbove(long used) {
    last = Math.max(last, used);
  }

  long next() {
    Instant now = loop.wallTime();
    last =
        Math.max(
            last + 1,
            TimeUnit.SECONDS.toMicros(now.getEpochSecond())
                + TimeUnit.NANOSECONDS.toMicros(now.getNano()));
    return last;
  }
}
