package dev.edgewise.node.model.job;

import dev.edgewise.api.TimeForecast;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.forecast.Outlook;
import java.time.Duration;

/** Forecasts of microseconds, as users see them. */
public final class TimeForecasts {
  private TimeForecasts() {}

  public static TimeForecast shown(Outlook micros) {
    Duration mean = Durations.ofMicros(Math.round(micros.mean()));
    return new TimeForecast(
        mean,
        micros.samples() > 1 ? Durations.ofMicros(Math.round(micros.deviation())) : null,
        micros.measured() ? Durations.ofMicros(micros.age()) : null,
        micros.samples());
  }
}
