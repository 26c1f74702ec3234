package dev.edgewise.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayUplinkCommandTest {
  @TempDir Path directory;

  @Test
  void theScheduleAddsUpToTheCostAndKeepsTheCap() throws IOException {
    write(
        "s.json", "{'permits': 1, 'picos': [{'count': 3, 'users': [{'rate': 0.9, 'weight': 2}]}]}");
    String line = "uplink @s.json --limit 2000 --policy OLIUS --lease 8 --schedule @out.csv --json";
    ReplayRun run = ReplayRun.of(directory, line);
    double cost = 0;
    List<String> jointSlots = new ArrayList<>();
    for (String row : Files.readAllLines(directory.resolve("out.csv")).subList(1, 6_001)) {
      String[] cells = row.split(",", -1);
      int packets = Integer.parseInt(cells[7]);
      cost +=
          2 * (Integer.parseInt(cells[2]) - packets)
              + Integer.parseInt(cells[3])
              + 20 * Integer.parseInt(cells[4])
              + (cells[5].equals("idle") ? 0 : 1);
      if (cells[5].equals("joint")) {
        cost += packets;
        jointSlots.add(cells[0]);
      }
    }

    assertThat(run.json().at("/policies/0/cost").asDouble())
        .isCloseTo(cost / 2_000, within(0.0001));
    assertThat(run.json().get("optimum").isNull()).isTrue();
    assertThat(run.json().get("lowerBound").asDouble()).isBetween(1.0, cost / 2_000);
    assertThat(jointSlots).isNotEmpty().doesNotHaveDuplicates();
    assertThat(ReplayRun.of(directory, line).out()).isEqualTo(run.out());
  }

  @Test
  void recordedChannelsHaveNoBound() throws IOException {
    write("a.csv", "Drive 1\ncqi;TIMESTAMP\n15;t\n-;t\n3;t\n");
    write("empty.csv", "Timestamp,CQI\nt,-\n");
    write("b.up", "0\n0\n25\n");
    JsonNode result =
        ReplayRun.of(directory, "uplink @a.csv @empty.csv @b.up --limit 50 --json").json();

    assertThat(Stream.of("records", "skipped", "users").map(field -> result.get(field).asInt()))
        .containsExactly(50, 2, 2);
    assertThat(result.get("lowerBound").isNull()).isTrue();
    assertThat(result.findValues("ratio")).hasSize(5).allMatch(JsonNode::isNull);
    assertThat(ReplayRun.of(directory, "uplink @b.up --limit 50").out())
        .contains("not independent");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      s.json | {'picos': [{'users': [{'rate': 1}, {'rate': -1}]}]} | picos[0]: users[1]: rate must be from 0 to 2
      s.json | {'picos': [{'users': [{'arrivals': [0.5, 0.2]}]}]} | must add up to 1
      s.json | {'picos': [{'users': [{'rate': 1, 'weight': 'NaN'}]}]} | a weight must be from 0
      s.json | {'picos': [{'users': [{'rte': 1}]}]} | nearest valid one is
      s.json | {'picos': [{'users': [{'rate': 1, 'channel': [{}]}]}]} | channel[0]: local is missing
      s.json | {'picos': []} | the number of picos must be from 1
      s.csv | "Timestamp,CQI~t,16" | line 2: the CQI must be from 0 to 15
      s.csv | "Timestamp,CQI~t,-" | no row has a CQI
      s.txt | 1 | give --format
      """)
  void namesTheMistake(String name, String content, String message) throws IOException {
    write(name, content.replace('~', '\n'));
    ReplayRun run = ReplayRun.of(directory, "uplink @" + name);

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains(name, message);
  }

  private void write(String name, String content) throws IOException {
    Files.writeString(directory.resolve(name), content.replace('\'', '"'));
  }
}
