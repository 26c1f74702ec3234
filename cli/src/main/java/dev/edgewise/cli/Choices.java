package dev.edgewise.cli;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Finds what a user named among a flag's choices. */
final class Choices {
  private Choices() {}

  static <T> T named(String what, String typed, List<T> choices, Function<T, String> label) {
    return choices.stream()
        .filter(each -> label.apply(each).equalsIgnoreCase(typed))
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "unknown %s '%s'; choose from %s"
                        .formatted(
                            what,
                            typed,
                            choices.stream().map(label).collect(Collectors.joining(", ")))));
  }
}
