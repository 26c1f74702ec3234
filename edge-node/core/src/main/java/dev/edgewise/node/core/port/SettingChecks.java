package dev.edgewise.node.core.port;

/**
 * The checks that the records of settings share. Each throws an {@link IllegalArgumentException}.
 */
public final class SettingChecks {
  private SettingChecks() {}

  public static void check(boolean holds, String complaint) {
    if (!holds) {
      throw new IllegalArgumentException(complaint);
    }
  }

  public static void checkRange(String key, int value, int least, int most) {
    check(
        value >= least && value <= most,
        "%s must be from %d to %d, not %d".formatted(key, least, most, value));
  }
}
