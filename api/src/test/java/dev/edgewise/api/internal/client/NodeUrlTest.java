package dev.edgewise.api.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NodeUrlTest {
  @ParameterizedTest
  @CsvSource({
    "http://127.0.0.1:7700/, http://127.0.0.1:7700, true",
    "LocalHost:7700, http://localhost:7700, true",
    "http://[::1]:1, http://[::1]:1, true",
    "http://127.0.0.1.example, http://127.0.0.1.example:80, false",
    "http://localhost.example:7700, http://localhost.example:7700, false"
  })
  void readsAnAddressAndKnowsLoopback(String typed, String plain, boolean loopback) {
    assertThat(NodeUrl.parse(typed)).hasToString(plain);
    assertThat(NodeUrl.parse(typed).isLoopback()).isEqualTo(loopback);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "ftp://a", "a b", "a:99999", "http://a/v1/jobs", "localhost@a.example"})
  void refusesAnythingElse(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> NodeUrl.parse(typed))
        .withMessageContaining("not a node's address");
  }
}
