package dev.edgewise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplayFunctionsCommandTest {
  @TempDir Path directory;

  @Test
  void costIsTheSumOfTheSchedulesColdStarts() throws IOException {
    JsonNode result =
        ReplayRun.of(
                directory,
                "functions --generate 30 --limit 2000 --policy greedy-dual --schedule @calls.csv --json")
            .json();

    List<String[]> rows =
        Files.readAllLines(directory.resolve("calls.csv")).stream()
            .skip(1)
            .map(line -> line.split(",", -1))
            .toList();
    assertThat(rows).hasSize(result.get("records").asInt()).hasSize(2_000);
    assertThat(
            rows.stream()
                .filter(row -> !row[5].equals("warm"))
                .mapToLong(row -> Long.parseLong(row[4]) / 1_000)
                .sum())
        .isEqualTo(result.at("/policies/0/cost").asLong());
  }

  @Test
  void traceNamesItsFunctionsByAppAndFunc() throws IOException {
    Files.writeString(
        directory.resolve("a.csv"),
        "app,func,end_timestamp,duration\na,f,1,1\nb,f,2,1\na,f,100,1\n");

    JsonNode result = ReplayRun.of(directory, "functions @a.csv --memory 8GiB --json").json();

    assertThat(result.get("functions").asInt()).isEqualTo(2);
    assertThat(result.findValuesAsText("coldStarts")).containsExactly("2", "2", "2");
  }

  @Test
  void mistakesAreNamed() throws IOException {
    Files.writeString(directory.resolve("a.csv"), "end_timestamp,duration\n1,1\n");

    assertThat(ReplayRun.of(directory, "functions").err()).contains("either a trace or --generate");
    assertThat(ReplayRun.of(directory, "functions @a.csv").err())
        .contains("needs the columns app and func");
  }
}
