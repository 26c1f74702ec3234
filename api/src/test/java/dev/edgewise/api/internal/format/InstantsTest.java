package dev.edgewise.api.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class InstantsTest {
  @Test
  void spellsAndReadsAsTheJdkDoes() {
    Random random = new Random(1);
    for (int round = 0; round < 20_000; round++) {
      long seconds = random.nextLong(-1L << 34, 1L << (20 + round % 20));
      int unit = List.of(1, 1_000, 1_000, 1_000_000, 1_000_000_000).get(round % 5);
      Instant instant =
          Instant.ofEpochSecond(
              round % 3 == 0 ? seconds : Math.abs(seconds),
              random.nextInt(1_000_000_000) / unit * (long) unit);

      assertThat(Instants.format(instant)).isEqualTo(instant.toString());
      assertThat(Instants.parse(instant.toString())).isEqualTo(instant);
    }
  }

  @Test
  void leavesTimesThatAreOutOfRangeToTheJdk() {
    assertThat(Instants.parse("2016-12-31T23:59:60.000001Z"))
        .isEqualTo("2016-12-31T23:59:59.000001Z");
    assertThatThrownBy(() -> Instants.parse("2026-02-30T00:00:00.000001Z"))
        .isInstanceOf(DateTimeParseException.class);
    assertThatThrownBy(() -> Instants.parse("2026-02-+3T00:00:00.000001Z"))
        .isInstanceOf(DateTimeParseException.class);
  }
}
