package dev.edgewise.loadtests.stations;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Paces slots. After a stall of the caller's own it goes on from there, and sends no burst. */
final class SlotClock {
  private final long slotNanos;
  private long nextAt = System.nanoTime();

  SlotClock(Duration slot) {
    slotNanos = slot.toNanos();
  }

  void awaitNext() {
    long now = System.nanoTime();
    nextAt = now - nextAt > 0 ? now : nextAt;
    for (; nextAt - now > 0; now = System.nanoTime()) {
      LockSupport.parkNanos(nextAt - now);
    }
    nextAt += slotNanos;
  }
}
