package dev.edgewise.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.edgewise.api.internal.TypedInput;
import dev.edgewise.api.internal.Wire;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobInputTest {
  private static JobSpec read(String fields) {
    return TypedInput.JSON.read(
        ("{\"command\": [\"true\"], " + fields + "}").replace('\'', '"').getBytes(UTF_8),
        JobSpec.class);
  }

  @Test
  void urlAloneIsNamedAfterItsPathAndSurvivesTheWire() {
    JobSpec job =
        read(
            "'inputs': ['https://example.org/a/my%20model.bin?sig=1', {'name': './b', 'sha256': 'SHA256:"
                + "AB".repeat(32)
                + "', 'executable': true}]");

    assertThat(job.inputs())
        .containsExactly(
            JobInput.url("my model.bin", "https://example.org/a/my%20model.bin?sig=1"),
            JobInput.uploaded("b", "ab".repeat(32)).asExecutable());
    assertThat(Wire.read(Wire.bytes(job), JobSpec.class)).isEqualTo(job);
  }

  @Test
  void checksumInAUrlCounts() {
    String url = "https://example.org/a";
    JobInput input =
        read("'inputs': ['" + url + "#sha256=" + "ab".repeat(32) + "']").inputs().get(0);

    assertThat(input).isEqualTo(JobInput.url(url).withSha256("ab".repeat(32)));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> new JobInput("a", url + "#sha256=" + "ab".repeat(32), "cd".repeat(32), false))
        .withMessageContaining("two different checksums");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'outputs': ['../x']                              | inside the job's directory
      'outputs': ['/etc/passwd']                       | inside the job's directory
      'outputs': ['a/./b']                             | inside the job's directory
      'outputs': ['a\\u0000']                          | inside the job's directory
      'outputs': ['a', './a']                          | two outputs are named 'a'
      'outputs': ['a', 'a.b', 'a/b']                   | cannot hold 'a/b'
      'inputs': ['http://example.org/%2e%2e']          | inside the job's directory
      'inputs': ['http://example.org/']                | needs a name
      'inputs': ['ftp://example.org/a']                | not a URL like
      'inputs': ['http://me:se/cret@example.org/a']    | 'http://example.org/a' is not a URL
      'inputs': [{'name': 'a'}]                        | needs a url
      'inputs': [{'name': 'a', 'sha256': 'abc'}]       | 64 hexadecimal
      'inputs': [{'ulr': 'http://example.org/a'}]      | 'inputs[0].url'
      """)
  void mistakesAreNamed(String fields, String complaint) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> read(fields))
        .withMessageContaining(complaint);
  }
}
