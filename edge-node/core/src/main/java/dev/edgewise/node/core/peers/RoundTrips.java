package dev.edgewise.node.core.peers;

import dev.edgewise.learning.forecast.Gauge;
import dev.edgewise.learning.forecast.Outlook;
import java.util.Optional;

/**
 * Forecasts the round trip to one peer from the minimum in every two seconds, since pauses only
 * lengthen a round trip.
 */
final class RoundTrips {
  private static final long BLOCK_MICROS = 2_000_000;

  private final Gauge minima = new Gauge(0);
  private long least = Long.MAX_VALUE;
  private long blockStart;

  void observe(long now, long micros) {
    if (least == Long.MAX_VALUE) {
      blockStart = now;
    }
    least = Math.min(least, micros);
    if (now - blockStart >= BLOCK_MICROS) {
      minima.observe(now, (double) least);
      least = Long.MAX_VALUE;
    }
  }

  Optional<Outlook> read(long now) {
    Optional<Outlook> forecast = minima.read(now);
    return forecast.isPresent() || least == Long.MAX_VALUE
        ? forecast
        : Optional.of(new Outlook((double) least, 0, now - blockStart, 1));
  }
}
