package dev.edgewise.node.core.schedule;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The times of a cron expression in a zone. */
final class CronTimes {
  /* The library is only asked about a calendar without daylight saving. Given a zone, it drops
   * "30 2 * * *" on the day that has no 02:30, and runs "0,30 2 * * *" four times on the day that has
   * two. Here, as in Vixie's cron, a skipped time comes at the change and a repeated one comes once,
   * unless the hour is "*": such an expression follows the time that really passes. */

  private static final CronParser PARSER =
      new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
  private static final Pattern FIVE_FIELDS = Pattern.compile("([\\w*,/-]+ ){4}[\\w*,/-]+");
  private static final Map<String, String> WORDS =
      Map.of(
          "@HOURLY", "0 * * * *",
          "@DAILY", "0 0 * * *",
          "@WEEKLY", "0 0 * * 0",
          "@MONTHLY", "0 0 1 * *",
          "@YEARLY", "0 0 1 1 *");

  private final ExecutionTime calendar;
  private final ZoneRules zone;
  private final boolean everyHour;

  /** An {@link IllegalArgumentException} says what is wrong with either. */
  CronTimes(String cron, String zoneName) {
    String typed = cron.strip().replaceAll("\\s+", " ").toUpperCase(Locale.ROOT);
    // To the library SUN is 7, which cannot begin a range.
    String fields = WORDS.getOrDefault(typed, typed).replaceAll("\\bSUN-", "0-");
    if (!FIVE_FIELDS.matcher(fields).matches()) {
      throw new IllegalArgumentException(
          "cron must be five fields (minute, hour, day, month, weekday) such as '30 2 * * *', or"
              + " @hourly, @daily, @weekly, @monthly or @yearly");
    }
    try {
      calendar = ExecutionTime.forCron(PARSER.parse(fields).validate());
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(
          "cron '%s' cannot be read: %s"
              .formatted(
                  cron,
                  e instanceof IllegalArgumentException
                      ? String.valueOf(e.getMessage())
                          .replace("Failed to parse cron expression. ", "")
                      : "a field is incomplete"),
          e);
    }
    if (calendar.nextExecution(Instant.EPOCH.atZone(ZoneOffset.UTC)).isEmpty()) {
      throw new IllegalArgumentException("cron '" + cron + "' names a day that never comes");
    }
    everyHour = fields.split(" ", -1)[1].matches("\\*(/1)?|0-23");
    try {
      zone = ZoneId.of(zoneName).getRules();
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "zone must be a name such as Europe/Berlin or UTC, or an offset such as +02:00", e);
    }
  }

  /** Returns the first time after that one. There is none past the library's last year. */
  Optional<Instant> after(Instant time) {
    Instant from = time;
    ZoneOffset offset = zone.getOffset(time);
    ZoneOffsetTransition change = zone.nextTransition(time);
    while (true) {
      LocalDateTime local = nextOnTheCalendar(LocalDateTime.ofInstant(from, offset));
      if (local == null) {
        return Optional.empty();
      }
      if (change == null || local.isBefore(change.getDateTimeBefore())) {
        from = local.toInstant(offset);
        if (everyHour || offset.equals(zone.getValidOffsets(local).get(0))) {
          return Optional.of(from);
        }
      } else if (!everyHour && change.isGap() && local.isBefore(change.getDateTimeAfter())) {
        return Optional.of(change.getInstant());
      } else {
        from = change.getInstant().minusSeconds(1);
        offset = change.getOffsetAfter();
        change = zone.nextTransition(change.getInstant());
      }
    }
  }

  /** Returns the latest time up to a limit, given one that is. Years may lie between the two. */
  Instant latest(Instant known, Instant limit) {
    Instant found = known;
    Instant noneAfter = limit;
    while (after(found).filter(next -> !next.isAfter(limit)).isPresent()) {
      Instant middle = found.plus(Duration.between(found, noneAfter).dividedBy(2));
      Optional<Instant> later = after(middle).filter(next -> !next.isAfter(limit));
      if (later.isPresent()) {
        found = later.get();
      } else {
        noneAfter = middle;
      }
    }
    return found;
  }

  private @Nullable LocalDateTime nextOnTheCalendar(LocalDateTime after) {
    return calendar
        .nextExecution(after.truncatedTo(ChronoUnit.MINUTES).atZone(ZoneOffset.UTC))
        .map(ZonedDateTime::toLocalDateTime)
        .orElse(null);
  }
}
