package dev.edgewise.learning.uplink;

import java.util.Locale;

/** The learner and its baselines. */
public enum UplinkPolicy {
  OLIUS,
  BACKPRESSURE,
  MAX_WEIGHT,
  MAX_RATE,
  LOCAL_ONLY;

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public Controller create(Pico pico) {
    return this == OLIUS ? new Olius(pico) : new BaselineController(this, pico);
  }
}
