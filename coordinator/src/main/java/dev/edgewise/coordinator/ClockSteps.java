package dev.edgewise.coordinator;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.LongSupplier;

/** Notices when the wall clock is set, by holding it against the monotonic one. */
final class ClockSteps {
  static final Duration TOLERANCE = Duration.ofSeconds(5);

  private final InstantSource wall;
  private final LongSupplier nanos;
  private Instant wallAtZero;

  ClockSteps(InstantSource wall, LongSupplier nanos) {
    this.wall = wall;
    this.nanos = nanos;
    this.wallAtZero = wall.instant().minusNanos(nanos.getAsLong());
  }

  Instant now() {
    return wall.instant();
  }

  /** Returns by how much it was set since the last step that this returned. */
  Optional<Duration> take() {
    Duration step = Duration.between(wallAtZero, wall.instant().minusNanos(nanos.getAsLong()));
    if (step.abs().compareTo(TOLERANCE) <= 0) {
      return Optional.empty();
    }
    wallAtZero = wallAtZero.plus(step);
    return Optional.of(step);
  }
}
