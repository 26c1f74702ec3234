package dev.edgewise.node.store;

import java.time.Duration;
import java.time.Instant;

/** A machine's two clocks, which a test moves by hand. */
final class SteppedClocks {
  private volatile Instant wall = Instant.parse("2030-01-01T00:00:00Z");
  private volatile Duration monotonic = Duration.ZERO;

  JournalClock.Source source() {
    return new JournalClock.Source(() -> wall, () -> monotonic.toNanos());
  }

  synchronized void pass(Duration time) {
    monotonic = monotonic.plus(time);
    step(time);
  }

  synchronized void step(Duration by) {
    wall = wall.plus(by);
  }
}
