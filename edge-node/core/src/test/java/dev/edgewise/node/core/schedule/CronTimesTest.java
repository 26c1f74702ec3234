package dev.edgewise.node.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronTimesTest {
  private static List<String> times(String cron, String zone, String from, int count) {
    CronTimes times = new CronTimes(cron, zone);
    return Stream.iterate(
            LocalDateTime.parse(from).atZone(ZoneId.of(zone)).toInstant(),
            time -> times.after(time).orElseThrow())
        .skip(1)
        .limit(count)
        .map(time -> time.atZone(ZoneId.of(zone)).toOffsetDateTime().toString().substring(5))
        .toList();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a skipped time comes at the change | 30 2 * * * | Europe/Berlin | 2030-03-30T03:00 | 03-31T03:00+02:00 04-01T02:30+02:00
          also from the second before it | 30 2 * * * | Europe/Berlin | 2030-03-31T01:59:59 | 03-31T03:00+02:00
          several skipped times come as one | 0,30 2,3 * * * | Europe/Berlin | 2030-03-31T00:00 | 03-31T03:00+02:00 03-31T03:30+02:00
          a repeated time comes once | 0,30 2 * * * | Europe/Berlin | 2030-10-27T00:00 | 10-27T02:00+02:00 10-27T02:30+02:00 10-28T02:00+01:00
          every hour runs in both | 30 * * * * | Europe/Berlin | 2030-10-27T02:00 | 10-27T02:30+02:00 10-27T02:30+01:00 10-27T03:30+01:00
          every hour gets no extra time | 30 * * * * | Europe/Berlin | 2030-03-31T01:00 | 03-31T01:30+01:00 03-31T03:30+02:00
          a day without midnight | @daily | America/Santiago | 2030-09-07T10:00 | 09-08T01:00-03:00 09-09T00:00-03:00
          a change of half an hour | 15 2 * * * | Australia/Lord_Howe | 2030-10-06T00:00 | 10-06T02:30+11:00 10-07T02:15+11:00
          across several changes | 0 0 29 2 * | Europe/Berlin | 2030-01-01T00:00 | 02-29T00:00+01:00
          a range from Sunday | 0 9 * * sun-mon | UTC | 2030-01-01T00:00 | 01-06T09:00Z 01-07T09:00Z 01-13T09:00Z
          day or weekday | 0 0 13 * FRI | UTC | 2030-01-05T00:00 | 01-11T00:00Z 01-13T00:00Z
          """)
  void times(String name, String cron, String zone, String from, String expected) {
    List<String> all = List.of(expected.split(" "));
    assertThat(times(cron, zone, from, all.size())).isEqualTo(all);
  }

  @Test
  void theLatestTimeIsFoundAcrossYears() {
    Instant first = Instant.parse("2030-01-01T00:00:00Z");
    Instant now = Instant.parse("2041-06-07T08:09:10.5Z");

    assertThat(new CronTimes("* * * * *", "UTC").latest(first, now))
        .isEqualTo("2041-06-07T08:09:00Z");
    assertThat(new CronTimes("* * * 1 *", "UTC").latest(first, now))
        .isEqualTo("2041-01-31T23:59:00Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          * * * *; UTC; five fields
          * * * * * *; UTC; five fields
          @reboot; UTC; five fields
          0 0 * * * | 1 1 * * *; UTC; five fields
          60 * * * *; UTC; Value 60 not in range
          / * * * *; UTC; cannot be read
          0 0 30 2 *; UTC; never comes
          * * * * *; Mars/Olympus; Europe/Berlin
          """)
  void mistakesAreNamed(String cron, String zone, String words) {
    assertThatThrownBy(() -> new CronTimes(cron, zone))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(words);
  }
}
