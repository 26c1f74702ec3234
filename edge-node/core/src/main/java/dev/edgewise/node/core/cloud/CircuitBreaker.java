package dev.edgewise.node.core.cloud;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Loop;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps jobs from a tier that has failed: for a doubling pause, and then all but one until it
 * works.
 */
final class CircuitBreaker {
  private static final Logger LOG = LoggerFactory.getLogger(CircuitBreaker.class);
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(10);
  private static final int MAX_DOUBLINGS = 6;

  private final String tier;
  private final Loop loop;
  private int trips;
  private long openUntilMicros;
  private String cause = "";

  CircuitBreaker(String tier, Loop loop) {
    this.tier = tier;
    this.loop = loop;
  }

  void failed(String why) {
    // Machines that were started together fail together, and count once.
    if (trouble().isEmpty()) {
      Duration pause = FIRST_PAUSE.multipliedBy(1L << Math.min(trips++, MAX_DOUBLINGS));
      openUntilMicros = loop.nowMicros() + Durations.toMicros(pause);
      cause = why;
      LOG.warn("The tier {} takes no jobs for {}: {}", tier, Durations.format(pause), why);
    }
  }

  void worked() {
    if (trouble().isEmpty()) {
      trips = 0;
    }
  }

  Optional<String> trouble() {
    return loop.nowMicros() < openUntilMicros ? Optional.of(cause) : Optional.empty();
  }

  /** Returns how many machines may be started, given how many already are starting. */
  int allowance(int starting) {
    return trips == 0 ? Integer.MAX_VALUE : 1 - starting;
  }
}
