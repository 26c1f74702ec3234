package dev.edgewise.tables.input;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Finds what a user named among a flag's choices. */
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
}
