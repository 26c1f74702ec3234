package dev.edgewise.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ByteSizeTest {
  @ParameterizedTest
  @CsvSource({
    "512MiB, 536870912, 512MiB",
    "512Mi, 536870912, 512MiB",
    "2 gb, 2000000000, 2GB",
    "1.5KiB, 1536, 1536B",
    "512m, 512000000, 512MB",
    "4Gb, 4000000000, 4GB",
    "0B, 0, 0B"
  })
  void readsAndWrites(String typed, long bytes, String written) {
    assertThat(ByteSize.parse(typed)).isEqualTo(new ByteSize(bytes)).hasToString(written);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "512", "-1MB", "1,5GB", "2 lots", "99999999TiB"})
  void refusesWhatItWouldHaveToGuess(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ByteSize.parse(typed))
        .withMessageContaining("'" + typed + "'");
  }
}
