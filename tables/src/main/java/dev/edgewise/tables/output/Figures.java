package dev.edgewise.tables.output;

import java.math.BigDecimal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Numbers for people: thousands are grouped, and a missing one is a dash. */
public final class Figures {
  private Figures() {}

  public static String of(@Nullable Long value) {
    return of(value == null ? null : BigDecimal.valueOf(value));
  }

  /** Keeps all the value's decimals. */
  public static String of(@Nullable BigDecimal value) {
    return value == null
        ? "-"
        : String.format(Locale.ROOT, "%,." + Math.max(0, value.scale()) + "f", value);
  }

  /** Returns "1 job" or "2,000 jobs". */
  public static String count(long number, String noun) {
    return of(number) + " " + noun + (number == 1 ? "" : "s");
  }
}
