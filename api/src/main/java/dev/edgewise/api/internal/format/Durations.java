package dev.edgewise.api.internal.format;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as people write them: {@code 200ms}, {@code 1.5s}, {@code 1h30m}. */
public final class Durations {
  private static final Pattern PART =
      Pattern.compile("\\G ?(\\d{1,18}(?:\\.\\d{1,9})?) ?(us|ms|s|min|m|h|d)");
  // A capital M may be months, unless a larger unit precedes it or seconds follow it.
  private static final Pattern MAYBE_MONTHS =
      Pattern.compile("[\\d.]+ ?M(?![a-zA-Z]| ?[\\d.]+ ?[sS])");
  private static final Map<String, Long> MICROS_PER_UNIT =
      Map.of(
          "us",
          1L,
          "ms",
          1_000L,
          "s",
          1_000_000L,
          "m",
          60_000_000L,
          "min",
          60_000_000L,
          "h",
          3_600_000_000L,
          "d",
          86_400_000_000L);
  private static final List<String> WHOLE_UNITS = List.of("d", "h", "m", "s");

  /** So many digits of minutes still fit a long of microseconds. */
  private static final int MAX_PLAIN_LENGTH = 11;

  private Durations() {}

  /** Reads a duration to the microsecond. A number other than 0 needs a unit. */
  public static Duration parse(String text) {
    long plainMicros = microsIfPlain(text);
    if (plainMicros >= 0) {
      return ofMicros(plainMicros);
    }
    String plain = text.strip().toLowerCase(Locale.ROOT);
    if (plain.equals("0")) {
      return Duration.ZERO;
    }
    Matcher part = PART.matcher(plain);
    BigDecimal micros = BigDecimal.ZERO;
    int end = -1;
    while (part.find()) {
      micros =
          micros.add(
              new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(microsPer(part.group(2)))));
      end = part.end();
    }
    if (end != plain.length()) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not a duration; write a number and a unit, like 200ms, 30s, 5m or 1h30m");
    }
    if (MAYBE_MONTHS.matcher(text.strip()).lookingAt()) {
      throw new IllegalArgumentException(
          "in '"
              + text
              + "', M may be months or minutes; write minutes like 3m, and months as days, like 90d");
    }
    if (micros.signum() > 0 && micros.compareTo(BigDecimal.ONE) < 0) {
      throw new IllegalArgumentException("the duration '" + text + "' is shorter than 1us");
    }
    if (micros.toBigInteger().bitLength() >= Long.SIZE) {
      throw new IllegalArgumentException("the duration '" + text + "' is too long");
    }
    return ofMicros(micros.longValue());
  }

  /** A fast path for the short spellings that nodes exchange. Returns -1 for any other text. */
  private static long microsIfPlain(String text) {
    int unitLength = text.endsWith("ms") ? 2 : text.endsWith("s") || text.endsWith("m") ? 1 : 0;
    int end = text.length() - unitLength;
    if (unitLength == 0 || end == 0 || end > MAX_PLAIN_LENGTH) {
      return -1;
    }
    long scale = unitLength == 2 ? 1_000 : 1_000_000;
    long digits = 0;
    boolean inFraction = false;
    for (int at = 0; at < end; at++) {
      char letter = text.charAt(at);
      if (letter == '.' && !inFraction && at > 0 && at < end - 1) {
        inFraction = true;
      } else if (letter >= '0' && letter <= '9' && (!inFraction || scale > 1)) {
        digits = digits * 10 + (letter - '0');
        scale /= inFraction ? 10 : 1;
      } else {
        return -1;
      }
    }
    return digits * scale * (text.endsWith("m") ? 60 : 1);
  }

  /** Reads whatever {@link #format} writes, which for a measured duration may be negative. */
  public static Duration parseSigned(String text) {
    return text.startsWith("-") ? parse(text.substring(1)).negated() : parse(text);
  }

  /** Writes a duration so that {@link #parse} reads it back, to the microsecond. */
  public static String format(Duration duration) {
    long micros = toMicros(duration);
    if (micros != 0 && micros % 1_000_000 == 0) {
      for (String unit : WHOLE_UNITS) {
        if (micros % microsPer(unit) == 0) {
          return micros / microsPer(unit) + unit;
        }
      }
    }
    boolean seconds = micros >= 1_000_000;
    return BigDecimal.valueOf(micros, seconds ? 6 : 3).stripTrailingZeros().toPlainString()
        + (seconds ? "s" : "ms");
  }

  /** Writes a duration for a person to read, to about three digits. */
  public static String approximate(Duration duration) {
    long seconds = duration.toSeconds();
    if (seconds >= 3_600) {
      return "%dh%02dm".formatted(duration.toHours(), duration.toMinutesPart());
    }
    if (seconds >= 60) {
      return "%dm%02ds".formatted(duration.toMinutes(), duration.toSecondsPart());
    }
    return format(
        ofMicros(BigDecimal.valueOf(toMicros(duration)).round(new MathContext(3)).longValue()));
  }

  public static Duration ofMicros(long micros) {
    return Duration.of(micros, ChronoUnit.MICROS);
  }

  public static long toMicros(Duration duration) {
    return TimeUnit.MICROSECONDS.convert(duration);
  }

  private static long microsPer(String unit) {
    return requireNonNull(MICROS_PER_UNIT.get(unit));
  }
}
