package dev.edgewise.api.internal.format;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/**
 * Spells instants exactly as {@link Instant} does. A job's path writes and reads a dozen, for which
 * the JDK's general formatter takes a tenth of all that the job allocates.
 */
final class Instants {
  private static final String SHAPE = "0000-00-00T00:00:00.000000Z";
  private static final long YEAR_10000_SECONDS = 253_402_300_800L;

  private Instants() {}

  static String format(Instant instant) {
    int nanos = instant.getNano();
    long seconds = instant.getEpochSecond();
    if (nanos % 1_000 != 0 || nanos == 0 || seconds < 0 || seconds >= YEAR_10000_SECONDS) {
      return instant.toString();
    }
    LocalDateTime time = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
    char[] text = SHAPE.toCharArray();
    put(text, 4, time.getYear());
    put(text, 7, time.getMonthValue());
    put(text, 10, time.getDayOfMonth());
    put(text, 13, time.getHour());
    put(text, 16, time.getMinute());
    put(text, 19, time.getSecond());
    put(text, 26, nanos / 1_000);
    int digits = nanos % 1_000_000 == 0 ? 3 : 6;
    text[20 + digits] = 'Z';
    return new String(text, 0, 21 + digits);
  }

  static Instant parse(String text) {
    if (hasShape(text)) {
      try {
        return LocalDateTime.of(
                number(text, 0, 4),
                number(text, 5, 7),
                number(text, 8, 10),
                number(text, 11, 13),
                number(text, 14, 16),
                number(text, 17, 19),
                number(text, 20, 26) * 1_000)
            .toInstant(ZoneOffset.UTC);
      } catch (DateTimeException outOfRange) {
        // The JDK takes a leap second, and words the refusal of anything else.
      }
    }
    return Instant.parse(text);
  }

  private static boolean hasShape(String text) {
    boolean fits = text.length() == SHAPE.length();
    for (int at = 0; fits && at < text.length(); at++) {
      char letter = text.charAt(at);
      fits = SHAPE.charAt(at) == '0' ? letter >= '0' && letter <= '9' : letter == SHAPE.charAt(at);
    }
    return fits;
  }

  private static int number(String text, int from, int to) {
    return Integer.parseInt(text, from, to, 10);
  }

  private static void put(char[] text, int end, int number) {
    for (int at = end - 1, rest = number; rest > 0; at--, rest /= 10) {
      text[at] = (char) ('0' + rest % 10);
    }
  }
}
