package dev.edgewise.api.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.edgewise.api.JobSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypedInputTest {
  @Test
  void nullsMeanAbsentAndScalarsMayStandForText() {
    assertThat(read("\uFEFF{\"id\": 7, \"command\": [\"sleep\", 1], \"weight\": null}\r\n"))
        .isEqualTo(JobSpec.command("sleep", "1").id("7").build());
  }

  @Test
  void aNumberInACommandKeepsItsSpelling() {
    assertThat(read("{\"command\": [\"python\", 3.10], \"env\": {\"V\": 1.50}}"))
        .isEqualTo(JobSpec.command("python", "3.10").env("V", "1.50").build());
  }

  @Test
  void aWholeNumberMayHaveAPoint() {
    assertThat(read("{\"handler\": \"h\", \"weight\": 5.0}").weight()).isEqualTo(5);
    assertThat(read("{\"handler\": \"h\", \"cpus\": 2.0}").cpus()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"cmd": ["a"]}                         | unknown field 'cmd'; the nearest valid one is 'command'
          {"command": "echo hi"}                 | command must be a list
          {"command": ["a", null]}               | command[1] cannot be null
          {"command": ["a"], "weight": 1.5}      | weight must be a whole number
          {"command": ["a"], "cpus": 1.5}        | cpus must be a whole number
          {"command": ["a"], "weight": 9999999999} | weight is too large
          {"command": ["a"], "timeout": 30}      | timeout: '30' is not a duration
          {"command": ["a"], "env": []}          | env must be an object
          {"command": ["a"], "handler": "h"}     | a command or a handler, not both
          {"command": ["a"], "command": ["b"]}   | Duplicate field 'command'
          {"command": ["a"]} {}                  | more follows the first value at column 20
          {"command": ["a"                       | not valid JSON at column 17
          {"handler": "h", "payload": NaN}       | Non-standard token 'NaN'
          [1]                                    | expected an object
          """)
  void aMistakeIsWordedForItsAuthor(String text, String complaint) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read(text))
        .withMessageContaining(complaint)
        .withMessageNotContainingAny("jackson", "java.", "Source:", "Feature");
  }

  @Test
  void deepNestingIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read("{\"handler\": \"h\", \"payload\": " + "[".repeat(100_000)))
        .withMessageContainingAll("past a limit", "64");
  }

  private static JobSpec read(String text) {
    return TypedInput.JSON.read(text.getBytes(UTF_8), JobSpec.class);
  }

  @Test
  void aNumberWhereTextBelongsKeepsItsSpelling() {
    String text =
        """
        {"id": 1e2, "command": ["echo", 1e3, 0.0000001, -0, 3.10, ""], "env": {"RATE": 1e-3}, "weight": 5.0}
        """;
    JobSpec job = TypedInput.JSON.read(text.getBytes(UTF_8), JobSpec.class);

    assertThat(job.command()).containsExactly("echo", "1e3", "0.0000001", "-0", "3.10", "");
    assertThat(job.env()).containsEntry("RATE", "1e-3");
    assertThat(job.id()).isEqualTo("1e2");
    assertThat(job.weight()).isEqualTo(5);
  }

  @ParameterizedTest
  @CsvSource({"weight, \"\"", "stay, 0", "timeout, \"3M\""})
  void aValueThatWouldBeGuessedIsRefusedByName(String field, String value) {
    byte[] text = "{\"command\": [\"true\"], \"%s\": %s}".formatted(field, value).getBytes(UTF_8);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> TypedInput.JSON.read(text, JobSpec.class))
        .withMessageStartingWith(field);
  }
}
