package dev.edgewise.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.edgewise.api.internal.TypedInput;
import dev.edgewise.api.internal.Wire;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.stream.IntStream;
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

  @Test
  void modeHasOneSpellingAndAgreesWithExecutable() {
    JobInput plain = JobInput.uploaded("a", "ab".repeat(32));

    assertThat(plain.withMode("0644")).isEqualTo(plain);
    assertThat(plain.withMode("755")).isEqualTo(plain.asExecutable());
    assertThat(plain.withMode("700").executable()).isTrue();
    assertThat(plain.withMode("640").asExecutable().mode()).isEqualTo("750");
  }

  @Test
  void answerListsNoMoreInputsThanOlderClientsTakeAndLosesNone() {
    JobSpec spec = JobSpec.command("true").id("many").inputs(uploads(10_000)).build();
    JsonObject accepted =
        spec.toJson()
            .put("tenant", "default")
            .put("home", "a")
            .put("state", "queued")
            .put("submittedAt", "2026-01-01T00:00:00Z");

    JsonObject answer = Job.fromJson(accepted).toJson();

    assertThat(answer.getJsonArray("inputs").size()).isEqualTo(256);
    assertThat(answer.getJsonArray("moreInputs").size()).isEqualTo(10_000 - 256);
    assertThat(Job.fromJson(answer).spec()).isEqualTo(spec);
  }

  @Test
  void tooManyInputsAreRefused() {
    List<JobInput> urls =
        IntStream.range(0, 257).mapToObj(n -> JobInput.url("http://example.org/" + n)).toList();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> JobSpec.command("true").inputs(uploads(10_001)).build())
        .withMessage("a job has at most 10000 inputs");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> JobSpec.command("true").inputs(urls).build())
        .withMessageContaining("at most 256 inputs that are URLs");
  }

  private static List<JobInput> uploads(int count) {
    return IntStream.range(0, count)
        .mapToObj(n -> JobInput.uploaded("in/" + n, "ab".repeat(32)))
        .toList();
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
      'outputs': ['a', 'a.b', 'a/b']                   | as well as 'a/b'
      'inputs': ['http://example.org/%2e%2e']          | inside the job's directory
      'inputs': ['http://example.org/']                | needs a name
      'inputs': ['ftp://example.org/a']                | not a URL like
      'inputs': ['http://me:se/cret@example.org/a']    | 'http://example.org/a' is not a URL
      'outputs': ['/']                                 | inside the job's directory
      'outputs': ['**/../*']                           | inside the job's directory
      'outputs': ['a', 'a/']                           | two outputs are named 'a'
      'inputs': [{'url': 'http://a/b', 'mode': 4755}]  | without set-user-id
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
