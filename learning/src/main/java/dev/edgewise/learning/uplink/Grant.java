package dev.edgewise.learning.uplink;

import java.util.Locale;

/** Who sends in one slot of a pico, how, and how much. The user means nothing when it idles. */
public record Grant(Mode mode, int user, int packets) {
  public static final Grant IDLE = new Grant(Mode.IDLE, 0, 0);

  public enum Mode {
    IDLE,
    LOCAL,
    JOINT;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
