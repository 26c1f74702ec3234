package dev.edgewise.cli.verbs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.JobSpec;
import dev.edgewise.cli.options.UsageException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobFileTest {
  private static final String FIRST = "{\"id\": \"a\", \"command\": [\"echo\", \"é\"]}";
  private static final String SECOND = "{\"id\": \"b\", \"handler\": \"h\", \"weight\": 2}";

  @ParameterizedTest
  @ValueSource(strings = {"1\n2", "1\r\n2\r\n", "1\r2\r", "\uFEFF1\n\uFEFF2", "\n 1 \n\t\n2\n\n"})
  void aFileReadsTheSameHoweverItWasSaved(String layout) {
    String text = layout.replace("2", SECOND).replace("1", FIRST);

    assertThat(JobFile.parse("jobs.jsonl", text.getBytes(UTF_8)).lines())
        .map(JobFile.Line::job)
        .containsExactly(
            JobSpec.command("echo", "é").id("a").build(),
            JobSpec.handler("h").id("b").weight(2).build());
  }

  @Test
  void equalLinesWithoutIdsAreDifferentJobs() {
    List<JobFile.Line> lines =
        JobFile.parse("jobs.jsonl", "{\"handler\": \"h\"}\n".repeat(2).getBytes(UTF_8)).lines();

    assertThat(lines)
        .map(line -> line.job().id())
        .hasSize(2)
        .doesNotHaveDuplicates()
        .doesNotContainNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"comand": ["x"]}             | the nearest valid one is 'command'
          {"id": "a", "handler": "h"}   | already used on line 1
          {"handler": "h"               | not valid JSON
          [{"handler": "h"}]            | one whole job a line
          {                             | one whole job a line
          """)
  void aMistakeNamesFileLineAndCause(String line, String cause) {
    assertRefused((FIRST + "\n\n" + line).getBytes(UTF_8), "jobs.jsonl, line 3: ", cause);
  }

  private static byte[] waiting(String... idsAndNeeds) {
    return Stream.of(idsAndNeeds)
        .map(
            pair ->
                "{\"id\": \"%s\", \"handler\": \"h\", \"after\": [\"%s\"]}"
                    .formatted((Object[]) pair.split(" ")))
        .collect(joining("\n"))
        .getBytes(UTF_8);
  }

  @Test
  void jobsAreSentAfterThoseThatTheyWaitForHoweverLongTheChain() {
    String[] backwards =
        IntStream.range(0, 20_000).mapToObj(n -> "j" + n + " j" + (n + 1)).toArray(String[]::new);

    assertThat(JobFile.parse("jobs.jsonl", waiting(backwards)).inOrderOfNeed())
        .map(JobFile.Line::number)
        .hasSize(20_000)
        .isSortedAccordingTo(Comparator.reverseOrder());
  }

  @Test
  void aCycleIsRefusedByItsIds() {
    assertRefused(waiting("a b", "b c", "c d", "d b"), "line 4", "in a cycle: b -> c -> d -> b");
  }

  @Test
  void anotherEncodingIsRefusedRatherThanMisread() {
    assertRefused((SECOND + "\n" + FIRST).getBytes(ISO_8859_1), "line 2: not UTF-8");
    assertRefused(FIRST.getBytes(UTF_16), "line 1: not UTF-8");
  }

  @Test
  void anEmptyFileAndAnOversizedJobAreRefused() {
    assertRefused("\n".getBytes(UTF_8), "holds no jobs");
    assertRefused(
        ("{\"command\": [\"" + "x".repeat(1 << 20) + "\"]}").getBytes(UTF_8), "larger than 1MiB");
  }

  private static void assertRefused(byte[] content, String... words) {
    assertThatThrownBy(() -> JobFile.parse("jobs.jsonl", content))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll(words);
  }
}
