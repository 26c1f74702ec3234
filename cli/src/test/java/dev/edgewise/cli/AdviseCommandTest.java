package dev.edgewise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdviseCommandTest {
  @TempDir Path directory;

  @BeforeEach
  void writeInput() throws IOException {
    Files.writeString(
        directory.resolve("prices.csv"),
        "vm_type,vcpu,memory_gib,usd_per_hour\nsmall,2,4,0.1\nlarge,8,16,0.4\n");
    Files.writeString(
        directory.resolve("two.csv"),
        "job,vm_type,nodes,runtime_s\nsort,small,1,400\nsort,large,1,90\njoin,small,1,300\njoin,large,1,70\n");
  }

  @Test
  void followingTheAdviceLeadsToTheCheapestRunInTime() throws IOException {
    StringBuilder sheet = new StringBuilder("vm_type,nodes,runtime_s\n");
    String line = "@runs.csv --nodes 1,2,4 --deadline 3m";
    JsonNode advice;
    do {
      Files.writeString(directory.resolve("runs.csv"), sheet);
      advice = advise(line + " --json").json();
      if (advice.hasNonNull("next")) {
        String type = advice.at("/next/vmType").asText();
        int nodes = advice.at("/next/nodes").asInt();
        sheet.append(
            "%s,%d,%d\n"
                .formatted(type, nodes, 20 + 1_600 / nodes / (type.equals("small") ? 2 : 8)));
      }
    } while (!advice.get("done").asBoolean() && advice.get("runs").asInt() < 6);

    assertThat(advise(line).out())
        .startsWith("Answer: 2 x large, which took 120 s and cost 0.0266667.")
        .contains("Method: cherrypick, because", "Read 6 runs");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      --workload SORT --nodes 1,2                | cherrypick
      --shared                                   | micky
      --workload sort --recurring --deadline 2m  | smartyarn
      --workload sort --method random            | random
      """)
  void theMethodFollowsTheCase(String arguments, String method) throws IOException {
    JsonNode advice = advise("@two.csv --json " + arguments).json();

    assertThat(advice.get("method").asText()).isEqualTo(method);
    assertThat(advice.at("/best/vmType").asText()).isEqualTo("large");
  }

  @Test
  void anEvaluationSaysWhichMethodsTheTableDoesNotAllow() throws IOException {
    JsonNode result = advise("--evaluate @two.csv --seeds 2 --json").json();

    assertThat(result.get("policies").findValuesAsText("name"))
        .containsExactly("cherrypick", "micky", "random", "coordinate-descent");
    assertThat(result.at("/policies/0/within10").asDouble()).isEqualTo(1);
    assertThat(result.at("/policies/0/trials").asDouble()).isEqualTo(2);
    assertThat(advise("--evaluate @two.csv --seeds 2").out())
        .contains("Not run: scout needs 7", "Not run: smartyarn needs");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      --json                                  | give either RUNS.csv
      @two.csv                                | name one with --workload
      @two.csv --workload srot                | the nearest is 'sort'
      @two.csv --workload sort --method scout | scout needs 7 other workloads
      @two.csv --shared --deadline 30         | --deadline: '30' is not a duration
      @two.csv --recurring                    | --recurring needs --deadline
      --evaluate @two.csv --nodes 2           | --nodes cannot go with --evaluate
      --evaluate @two.csv --objective speed   | choose from cost, cost-time
      """)
  void aMistakeGetsOneLine(String arguments, String message) {
    ReplayRun run = advise(arguments);

    assertThat(run.err()).contains(message).hasLineCount(1);
    assertThat(run.exitCode()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      instance_count,machine_type,runtime/2,box,400/8,box,150           |
      nodes,vm_type,Runtime (ms)/2,box,400000/8,box,150000              |
      nodes,vm_type,runtime,exit_code/2,box,400,0/8,box,15,137          |
      n,vm_type,wall/2,box,400/8,box,150                                | --column n=nodes --column wall=runtime_s
      nodes,vm_type,runtime,crashed/2,box,400,no/8,box,15,yes           | --column crashed=failed
      nodes,vm_type,runtime,spot/2,box,400,no/8,box,150,yes             | --column spot=other
      """)
  void otherTitlesGiveTheSameAnswer(String table, @Nullable String flags) throws IOException {
    assertThat(adviseOn(table, flags == null ? "" : flags).out())
        .contains("2 x box, which took 400 s and cost 0.8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      size,vm_type,runtime/2,box,400/8,box,150                 | --column 'size=nodes'
      servers,vm_type,runtime/2,box,400/8,box,150              | --column 'servers=nodes'
      nodes,vm_type,runtime,state/2,box,400,ok/8,box,15,oom    | --column 'state=completed'
      nodes,vm_type,runtime,worked/2,box,400,1/8,box,15,0      | --column 'worked=completed'
      nodes,vm_type,runtime,unit/2,box,400,s/8,box,15,min      | the column 'unit' may hold a unit
      nodes,vm_type,runtime,task/2,box,400,a/8,box,15,b        | --column 'task=workload'
      nodes,vm_type,wall/2,box,400                             | if one of 'wall' holds that
      """)
  void anUnknownColumnThatMayMatterIsNamed(String table, String message) throws IOException {
    ReplayRun run = adviseOn(table, "");

    assertThat(run.err()).contains(message);
    assertThat(run.exitCode()).isEqualTo(2);
  }

  @Test
  void aLargerInputThanHasRunGetsMoreMachinesToMeetTheDeadline() throws IOException {
    String table =
        "vm_type,nodes,input_size,runtime_s/box,2,500MB,70/box,2,2GB,220/box,2,2GB,226/box,8,500MB,33/box,8,2 gb,70/box,8,4GB,121";

    JsonNode same = adviseOn(table, "--deadline 6m --input-size 2GB --json").json();
    JsonNode larger = adviseOn(table, "--deadline 6m --input-size 8GB --json").json();

    assertThat(same.at("/best/nodes").asInt()).isEqualTo(2);
    assertThat(same.at("/best/seconds").asInt()).isEqualTo(226);
    assertThat(larger.at("/best/nodes").asInt()).isEqualTo(8);
    assertThat(larger.get("best").hasNonNull("seconds")).isFalse();
    assertThat(220.0)
        .isBetween(
            larger.at("/forecast/lowSeconds").asDouble(),
            larger.at("/forecast/highSeconds").asDouble());
    assertThat(larger.at("/forecast/deadlineChance").asDouble()).isGreaterThan(0.9);
    assertThat(adviseOn(table, "--deadline 6m --input-size 1TB").out())
        .contains("No configuration that has run is likely to meet the deadline.");
    assertThat(adviseOn(table, "").out()).contains("at an input size of 4GB");
  }

  @Test
  void aFailureCountsAtItsSizeAndAbove() throws IOException {
    String table =
        "vm_type,nodes,input_size,runtime_s,completed/box,2,1,100,yes/box,2,4,9,oom/box,8,1,60,yes/box,8,4,200,yes";

    assertThat(adviseOn(table, "--input-size 2").out()).contains("Answer: 2 x box");
    assertThat(adviseOn(table, "--input-size 5").out()).contains("Answer: 8 x box");
  }

  @Test
  void aColumnThatHoldsNoSizesIsAnErrorOnlyWhenASizeIsAsked() throws IOException {
    String named = "vm_type,input_size,runtime_s/box,huge,100";
    String numbered = "vm_type,input_size,runtime_s/box,3,100";

    assertThat(adviseOn(named, "").out()).contains("Columns not used: input_size.");
    assertThat(adviseOn(named, "--input-size 2").err())
        .contains("line 2: input_size 'huge' is not a size");
    assertThat(adviseOn(numbered, "--input-size 2GB").err()).contains("a plain number");
    assertThat(adviseOn(numbered, "--input-size 9").out()).contains("only one size has run");
  }

  private ReplayRun adviseOn(String table, String flags) throws IOException {
    Files.writeString(
        directory.resolve("prices.csv"), "vm_type,vcpu,memory_gib,price\nbox,2,4,3.6\n");
    Files.writeString(directory.resolve("runs.csv"), table.replace('/', '\n'));
    return advise("@runs.csv " + flags);
  }

  private ReplayRun advise(String arguments) {
    return ReplayRun.ofCommand(directory, "advise --prices @prices.csv " + arguments);
  }
}
