package dev.edgewise.tables.input;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks a flag's value against what it may be. */
public final class Choices {
  private Choices() {}

  public static <T> T named(String what, String typed, List<T> choices, Function<T, String> label) {
    return choices.stream()
        .filter(each -> label.apply(each).equalsIgnoreCase(typed))
        .findFirst()
        .orElseThrow(
            () ->
                new BadInputException(
                    "unknown %s %s; choose from %s"
                        .formatted(
                            what,
                            BadInputException.quote(typed),
                            choices.stream().map(label).collect(Collectors.joining(", ")))));
  }

  /** Passes a flag that was left out. */
  public static void within(String flag, @Nullable Number value, Number least, Number most) {
    if (value != null
        && !(value.doubleValue() >= least.doubleValue()
            && value.doubleValue() <= most.doubleValue())) {
      throw new BadInputException(
          "%s must be from %s to %s, not %s".formatted(flag, least, most, value));
    }
  }
}
