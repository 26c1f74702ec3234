package dev.edgewise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayGangsCommandTest {
  private static final String EXAMPLE =
      """
      {"jobs": [
        {"id": "=1", "release": 0, "placements": [{"devices": ["A"], "estimate": 4, "actual": 4},
                                                  {"devices": ["B"], "estimate": 4.8, "actual": 4.8}]},
        {"id": "2", "release": 0, "placements": [{"devices": ["A"], "estimate": 4, "actual": 4},
                                                 {"devices": ["B"], "estimate": 4.8, "actual": 4.8}]},
        {"id": "3", "placements": [{"devices": ["A"], "estimate": 3, "actual": 3}]}],
       "devices": ["A", "B"]}
      """;

  @TempDir Path directory;

  @BeforeEach
  void writeInput() throws IOException {
    Files.writeString(directory.resolve("example.json"), EXAMPLE);
  }

  @Test
  void thePapersExampleHasItsBoundOptimumAndSchedule() throws IOException {
    JsonNode result = replay("@example.json --policy fifo --schedule @out.csv --json").json();

    assertThat(
            Stream.of("/records", "/lowerBound", "/optimum", "/policies/0/cost")
                .map(field -> result.at(field).asText()))
        .containsExactly("3", "6", "7", "7");
    assertThat(directory.resolve("out.csv"))
        .hasContent("job,placement,start\n'=1,0,0\n2,1,0\n3,0,4\n");
  }

  @Test
  void aSavedInstanceReplaysToTheSameBytes() {
    ReplayRun generated =
        replay("--mix --limit 20 --devices 18 --seed 4 --save-instance @saved.json");

    assertThat(generated.out()).startsWith("20 gangs on 18 devices.");
    assertThat(replay("@saved.json --seed 4").out()).isEqualTo(generated.out());
  }

  @Test
  void aSweepAveragesOverConsecutiveSeeds() throws IOException {
    String mix = "--mix --limit 30 --policy backfill --json ";
    JsonNode level = replay(mix + "--sweep 0.9,0 --seeds 2").json().at("/sweep/1");
    double first = replay(mix + "--noise 0.9").json().at("/policies/0/ratio").asDouble();
    double second = replay(mix + "--noise 0.9 --seed 2").json().at("/policies/0/ratio").asDouble();

    assertThat(level.at("/noise").asDouble()).isEqualTo(0.9);
    assertThat(level.at("/policies/0/meanRatio").asDouble())
        .isCloseTo((first + second) / 2, org.assertj.core.api.Assertions.within(0.001));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      --json                            | give either a FILE, or --mix
      --mix --devices 8                 | --devices must be from 16
      --mix --noise NaN                 | shares from 0 to 1
      --mix --policy lifo               | choose from spin, spin-portfolio
      --mix --schedule @out.csv         | needs exactly one --policy
      @example.json --noise 0.1         | has its own devices and estimates
      @example.json --format philly     | example.json, line
      """)
  void aWrongFlagGetsOneLine(String arguments, String message) {
    assertRefused(replay(arguments), message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ["A"], "estimate": 3 | ["C"], "estimate": 3      | line 6: job '3': a placement names the unknown device 'C'
      ["A"], "estimate": 3 | ["A", "A"], "estimate": 3 | none twice
      "actual": 3          | "actual": 1e-999999999    | actual must be at least
      "actual": 3          | "actual": 1e13            | actual must be a number from 0 to
      "id": "3"            | "id": "2"                 | two jobs have the id '2'
      """)
  void aWrongInstanceGetsOneLine(String right, String wrong, String message) throws IOException {
    Files.writeString(directory.resolve("wrong.json"), EXAMPLE.replace(right, wrong));

    assertRefused(replay("@wrong.json"), message);
  }

  private static void assertRefused(ReplayRun run, String message) {
    assertThat(run.err()).contains(message).hasLineCount(1);
    assertThat(run.exitCode()).isEqualTo(2);
  }

  private ReplayRun replay(String arguments) {
    return ReplayRun.of(directory, "gangs " + arguments);
  }
}
