package dev.edgewise.api.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({"200ms, PT0.2S", "1.5 S, PT1.5S", "1h 30min, PT90M", "7us, PT0.000007S", "0, PT0S"})
  void readsWhatPeopleType(String typed, Duration meant) {
    assertThat(Durations.parse(typed)).isEqualTo(meant);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "30",
        "-1s",
        "1,5s",
        "5 months",
        "1h30",
        "999999999999999999d",
        "ms",
        "1.s",
        ".5s",
        "1.2.3s",
        "0.0001ms"
      })
  void refusesWhatItWouldHaveToGuess(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Durations.parse(typed))
        .withMessageContaining("'" + typed + "'");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0s",
        "007ms",
        "1.5s",
        "0.001ms",
        "1.0005ms",
        "1.0000009s",
        "1.5m",
        "0.0000001m",
        "99999999999m",
        "9999999999999ms"
      })
  void shortSpellingsMeanTheSameWithASpace(String typed) {
    assertThat(Durations.parse(typed)).isEqualTo(Durations.parse(" " + typed));
  }

  @Test
  void whatItWritesReadsBackExactly() {
    Random random = new Random(1);
    for (int i = 0; i < 1_000; i++) {
      Duration duration =
          Durations.ofMicros(random.nextInt(1_000) * (long) Math.pow(10, random.nextInt(12)));
      assertThat(Durations.parse(Durations.format(duration))).isEqualTo(duration);
    }
  }

  @ParameterizedTest
  @CsvSource({"PT0.012345S, 12.3ms", "PT1.2345S, 1.23s", "PT65S, 1m05s", "PT25H1M, 25h01m"})
  void approximatesForReading(Duration duration, String text) {
    assertThat(Durations.approximate(duration)).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"3M", " 3 M ", "1.5M", "1M15d", "1M 12H", "1Y", "2w", "3mo", "0.5us"})
  void monthsAreNeverMinutesAndNothingRoundsToZero(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Durations.parse(typed))
        .withMessageContaining("'" + typed + "'");
  }

  @ParameterizedTest
  @CsvSource({
    "5MS, PT0.005S",
    "1H, PT1H",
    "3MIN, PT3M",
    "1H30M, PT90M",
    "3M20S, PT200S",
    "2D, PT48H"
  })
  void capitalsWithOneMeaningAreRead(String typed, Duration meant) {
    assertThat(Durations.parse(typed)).isEqualTo(meant);
  }
}
