package dev.edgewise.loadtests.trace;

import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Choices;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Picks among a kind of trace's formats. Users write {@code AZURE_FUNCTIONS} as azure-functions.
 */
public final class Formats {
  private Formats() {}

  public static <T extends Enum<T>> T named(String typed, T[] formats) {
    return Choices.named("format", typed, List.of(formats), Formats::label);
  }

  /** Returns the format that was typed, or else the one that all the files' names point to. */
  public static <T extends Enum<T>> T choose(
      @Nullable String typed, T[] formats, List<Path> files, Function<Path, T> byName) {
    if (typed != null) {
      return named(typed, formats);
    }
    T first = byName.apply(files.get(0));
    for (Path file : files) {
      T format = byName.apply(file);
      if (!format.equals(first)) {
        throw new BadInputException(
            "%s is %s but %s is %s; a trace has one format"
                .formatted(files.get(0), label(first), file, label(format)));
      }
    }
    return first;
  }

  public static BadInputException notShownBy(Path file, Enum<?>[] formats) {
    return new BadInputException(
        file
            + ": the name does not show the format; give --format, one of "
            + Stream.of(formats).map(Formats::label).collect(Collectors.joining(", ")));
  }

  public static String label(Enum<?> format) {
    return format.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
