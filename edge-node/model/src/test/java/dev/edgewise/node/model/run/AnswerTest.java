package dev.edgewise.node.model.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnswerTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "application/json; charset=utf-8 | [1, 2.50] | [1,2.50]",
        "| 42 | 42",
        "text/plain | 42 | \"42\"",
        "application/json | 1 2 | \"1 2\"",
        "application/json | 1e9999999999 | \"1e9999999999\"",
        "image/png | ÿ | \"/w==\"",
        "application/json | '' | null"
      })
  void resultIsJsonOrElseTextOrElseBytes(String type, String latin1, String result) {
    assertThat(String.valueOf(new Answer(1, type, latin1.getBytes(ISO_8859_1)).toResult()))
        .isEqualTo(result);
  }
}
