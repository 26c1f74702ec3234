package dev.edgewise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.loadtests.stale.StaleFleet;
import dev.edgewise.node.core.learning.RunTimeBasis;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayJobsCommandTest {
  private static final String EXPORT =
      """
      {"tick": "1ms", "assumes": "Slots are equal.\\u001b[2J", "observedCost": 39,
       "servers": [{"id": "a"}],
       "jobs": [{"id": "=long", "release": 0, "weight": 1, "processing": {"a": 10}},
                {"id": "short, urgent", "release": 2, "weight": 7, "processing": {"a": 2}}]}
      """;

  @TempDir Path directory;

  @BeforeEach
  void writeInputs() throws IOException {
    Files.writeString(directory.resolve("export.json"), EXPORT);
    Random random = new Random(1);
    Files.write(
        directory.resolve("trace.swf"),
        IntStream.range(0, 100)
            .mapToObj(
                job ->
                    job
                        + " "
                        + random.nextInt(900)
                        + " 0 "
                        + random.nextInt(1, 99)
                        + " 0".repeat(14))
            .toList());
  }

  @Test
  void imperfectKnowledgeComparesWaysToDispatchAndIsRepeatable() throws IOException {
    String flags = "@trace.swf --board-delay 10 --noise 0.5 --slowdown 4 --json";

    assertThat(replay(flags).json().findValuesAsText("name"))
        .containsExactly("ondisc", "no-declines", "cheapest-quote", "random");
    assertThat(replay(flags).out()).isEqualTo(replay(flags).out());
    assertThat(replay("@trace.swf --noise NaN").err()).contains("--noise must be from 0 to 3");
    assertThat(replay(flags + " --policy nearest").exitCode()).isEqualTo(2);
  }

  @Test
  void smallInstanceIsComparedWithItsExactOptimum() throws IOException {
    JsonNode result = replay("@export.json --json").json();

    assertThat(result.get("records").asInt()).isEqualTo(2);
    assertThat(result.get("optimum").asLong()).isEqualTo(26);
    assertThat(result.findValuesAsText("name"))
        .containsExactly(
            "ondisc",
            "earliest-finish",
            "least-loaded",
            "nearest",
            "round-robin",
            "ondisc-plus",
            "own-finish",
            "central-fifo",
            "central-priority",
            "observed");
    assertThat(result.findValuesAsText("cost"))
        .containsExactly("26", "26", "80", "80", "80", "26", "26", "80", "80", "39");
    assertThat(result.at("/policies/9/ratio").asDouble()).isEqualTo(1.5);
  }

  @Test
  void textLabelsTheRatioAndStatesTheAssumption() {
    assertThat(replay("@export.json").out())
        .contains("ratio (exact)", "Assumes: Slots are equal.", "a tick is 1ms")
        .doesNotContain("\033");
    assertThat(replay("@trace.swf").out()).contains("ratio (at most)", "Certified lower bound");
  }

  @Test
  void observedCostIsSplitByCauseAndTenant() throws IOException {
    Files.writeString(
        directory.resolve("live.json"),
        """
        {"observedCost": 90, "servers": [{"id": "a", "slots": 2}],
         "live": {"policy": "ondisc-plus", "costByTenant": {"lab": 12, "shop": 78}},
         "jobs": [{"id": "1", "tenant": "lab", "release": 0, "processing": {"a": 10}},
                  {"id": "2", "tenant": "shop", "release": 0, "weight": 4, "processing": {"a": 4},
                   "upload": {"a": 1}}]}
        """);

    JsonNode result = replay("@live.json --policy nearest --json").json();
    JsonNode split = result.at("/policies/1/split");

    assertThat(result.get("lowerBound").asLong()).isEqualTo(30);
    assertThat(result.get("optimum").isNull()).isTrue();
    assertThat(split.get("weighted")).map(JsonNode::asInt).containsExactly(26, 0, 4, 0, 60);
    assertThat(split.get("ofRatio"))
        .map(JsonNode::asDouble)
        .containsExactly(0.867, 0.0, 0.133, 0.0, 2.0);
    assertThat(split.at("/tenants/shop/weighted"))
        .map(JsonNode::asInt)
        .containsExactly(16, 0, 4, 0, 58);
    assertThat(replay("@live.json").out()).contains("For observed, act on overhead", "  shop");
  }

  @Test
  void hiddenSizesCostWhatTheSplitSaysAndItsPartsAddUpToTheRatio() throws IOException {
    String flags = "@trace.swf --servers 2 --slots 3 --no-cloud --json --sizes ";
    JsonNode exact = replay(flags + "exact").json();
    JsonNode hidden = replay(flags + "hidden").json();

    assertThat(hidden.get("servers").asInt()).isEqualTo(2);
    assertThat(hidden.get("slots").asInt()).isEqualTo(6);
    assertThat(hidden.at("/policies/0/split/weighted/misjudgedSize").asLong()).isPositive();
    for (int index = 0; index < hidden.get("policies").size(); index++) {
      JsonNode row = hidden.get("policies").get(index);
      assertThat(row.at("/split/weighted/misjudgedSize").asLong())
          .isEqualTo(row.get("cost").asLong() - exact.at("/policies/" + index + "/cost").asLong());
      assertThat(
              row.at("/split/ofRatio")
                  .valueStream()
                  .map(JsonNode::decimalValue)
                  .reduce(BigDecimal.ZERO, BigDecimal::add))
          .isEqualByComparingTo(row.get("ratio").decimalValue());
    }
  }

  @Test
  void aTraceWithoutRequestedTimesSaysSo() {
    ReplayRun run = replay("@trace.swf --sizes requested --no-bounds");

    assertThat(run.err()).contains("no job of this input has a requested time");
    assertThat(run.out()).contains("No job has a requested time", "cost by cause");
  }

  @Test
  void imperfectKnowledgeUsesEverySlot() throws IOException {
    Files.writeString(
        directory.resolve("two.json"),
        EXPORT.replace("{\"id\": \"a\"}", "{\"id\": \"a\", \"slots\": 2}"));

    JsonNode result = replay("@two.json --noise 0 --policy cheapest-quote --json").json();

    assertThat(result.at("/policies/0/cost").asLong()).isEqualTo(1 * 10 + 7 * 2);
  }

  @Test
  void withoutBoundsTheRatiosAreNull() throws IOException {
    JsonNode result = replay("@export.json --json --no-bounds").json();
    assertThat(
            List.of(
                result.get("lowerBound"), result.get("optimum"), result.at("/policies/0/ratio")))
        .allMatch(JsonNode::isNull);
  }

  @Test
  void scheduleIsInTicksAtAnySpeedAndSafeInASpreadsheet() throws IOException {
    JsonNode result =
        replay("@export.json --policy ondisc --speed 1.25 --schedule @out.csv --json").json();

    assertThat(Files.readAllLines(directory.resolve("out.csv")))
        .containsExactly(
            "job,server,start,end",
            "'=long,a,0,2",
            "\"short, urgent\",a,2,3.6",
            "'=long,a,3.6,9.6");
    assertThat(result.at("/policies/0/cost").asDouble()).isEqualTo(20.8);
  }

  @Test
  void oneSeedGivesEveryPolicyTheSameWorkloadAndTheSameBytes() throws IOException {
    ReplayRun all = replay("@trace.swf --seed 5 --json");

    assertThat(replay("@trace.swf --seed 5 --json").out()).isEqualTo(all.out());
    assertThat(all.json().get("policies")).hasSize(9);
    for (JsonNode row : all.json().get("policies")) {
      JsonNode alone =
          replay("@trace.swf --seed 5 --json --policy " + row.get("name").asText()).json();
      assertThat(alone.get("workload")).isEqualTo(all.json().get("workload"));
      assertThat(alone.get("policies")).containsExactly(row);
    }
    assertThat(replay("@trace.swf --seed 6 --json").json().get("workload"))
        .isNotEqualTo(all.json().get("workload"));
  }

  @Test
  void savedInstanceAndCertificateReproduceTheResult() throws IOException {
    JsonNode first =
        replay(
                "@trace.swf --servers 3 --json --save-instance @i.json.gz --save-certificate @c.json")
            .json();
    Files.writeString(directory.resolve("free.json"), "{\"scale\": 1, \"spans\": []}");

    assertThat(replay("@i.json.gz --json --certificate @c.json").json()).isEqualTo(first);
    assertThat(
            replay("@i.json.gz --json --certificate @free.json").json().get("lowerBound").asLong())
        .isLessThan(first.get("lowerBound").asLong());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      @absent.swf                                | absent.swf: no such file
      @trace.swf --format google                 | trace.swf, line 1: expected the 8 fields
      @trace.swf --format csv                    | choose from swf, google
      @trace.swf @export.json                    | a trace has one format
      @trace.swf --policy fifo                   | choose from ondisc
      @trace.swf --limit 0                       | --limit must be at least 1
      @trace.swf --servers 0                     | --servers must be from 1
      @trace.swf --slots 0                       | --slots must be from 1
      @trace.swf --sizes some                    | choose from exact, hidden, requested
      @trace.swf --sizes hidden --noise 1        | --sizes does not go with
      @trace.swf --processors                    | --processors needs processor counts
      @export.json --slots 2                     | a JSON instance gives each server's slots
      @trace.swf --load NaN                      | --load must be from
      @trace.swf --speed 0.5                     | the speed must be from 1
      @trace.swf --fairness 1                    | --fairness must be
      @trace.swf --schedule @out.csv             | needs exactly one --policy
      @trace.swf --save-instance @no/i.json      | its directory does not exist
      @export.json --save-instance @export.json  | already reads or writes that file
      @export.json --servers 3                   | a JSON instance has its own servers
      """)
  void mistakeGetsOneLineAndLosesNothing(String arguments, String message) {
    ReplayRun run = replay(arguments);

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains(message).hasLineCount(1);
    assertThat(run.out()).isEmpty();
    assertThat(directory.resolve("export.json")).hasContent(EXPORT);
  }

  private ReplayRun replay(String arguments) {
    return ReplayRun.of(directory, "jobs " + arguments);
  }

  @Test
  void aStaleReplayTrustsALearnedPaceAsLateAsANodeDoes() {
    assertThat(StaleFleet.RUNS_THAT_CORRECT_AN_ESTIMATE)
        .isEqualTo(RunTimeBasis.RUNS_THAT_CORRECT_AN_ESTIMATE);
  }
}
