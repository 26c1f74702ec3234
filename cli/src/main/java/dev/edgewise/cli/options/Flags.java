package dev.edgewise.cli.options;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks that commands share. Each throws a {@link UsageException}, and passes a flag left out. */
public final class Flags {
  private Flags() {}

  public static void atLeast(String flag, @Nullable Number value, long least) {
    if (value != null && value.longValue() < least) {
      throw new UsageException("%s must be at least %d, not %s".formatted(flag, least, value));
    }
  }

  /** Returns what {@code --policy} chose. */
  public static <T> List<T> policies(
      List<String> names, List<T> byDefault, Function<String, T> named) {
    return names.isEmpty()
        ? byDefault
        : accepted(() -> names.stream().map(named).distinct().toList());
  }

  /** Reads a flag's text, and names the flag if the parser refuses it. */
  public static <T> @Nullable T parsed(
      String flag, @Nullable String text, Function<String, T> parser) {
    try {
      return text == null ? null : parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new UsageException(flag + ": " + e.getMessage(), e);
    }
  }

  /** Builds something from flags, and turns its refusal of them into the user's mistake. */
  public static <T> T accepted(Supplier<T> building) {
    try {
      return building.get();
    } catch (IllegalArgumentException invalid) {
      throw new UsageException(String.valueOf(invalid.getMessage()), invalid);
    }
  }
}
