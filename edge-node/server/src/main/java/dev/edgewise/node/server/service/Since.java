package dev.edgewise.node.server.service;

import dev.edgewise.api.internal.format.Durations;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;

/** Reads the text of a {@code since}. */
public final class Since {
  private Since() {}

  public static Instant parse(String text, Instant now) {
    try {
      if (text.matches("\\d{4}-\\d\\d-\\d\\d")) {
        return Instant.parse(text + "T00:00:00Z");
      }
      return text.matches("\\d{4}-.*")
          ? OffsetDateTime.parse(text).toInstant()
          : now.minus(Durations.parse(text));
    } catch (DateTimeParseException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "since must be a span such as 2h, a day such as 2026-01-31, or a time such as"
              + " 2026-01-31T12:00:00Z",
          e);
    }
  }
}
