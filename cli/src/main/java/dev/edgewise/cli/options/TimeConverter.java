package dev.edgewise.cli.options;

import dev.edgewise.api.internal.format.Durations;
import java.time.Duration;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a flag's value such as 200ms. */
public final class TimeConverter implements ITypeConverter<Duration> {
  @Override
  public Duration convert(String text) {
    try {
      return Durations.parse(text);
    } catch (IllegalArgumentException mistake) {
      throw new TypeConversionException(String.valueOf(mistake.getMessage()));
    }
  }
}
