package dev.edgewise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.algorithms.hived.CellAllocator;
import dev.edgewise.algorithms.hived.Layout;
import dev.edgewise.coordinator.cells.CellsFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayTenantsCommandTest {
  @TempDir Path directory;

  @BeforeEach
  void writeInput() throws IOException {
    Files.writeString(
        directory.resolve("trace.csv"),
        """
        timestamp,duration,num_gpus,cluster
        2017-10-01 00:00:00,30,6,wide
        2017-10-01 00:00:01,60,2,small
        2017-10-01 00:00:02,60,2,small
        2017-10-01 00:00:40,5,8,wide
        """);
    Files.writeString(
        directory.resolve("greedy.yaml"),
        """
        physicalCluster:
          cellTypes: {BOX: {childCellType: GPU, childCellNumber: 8, isNodeLevel: true}}
          physicalCells: [{cellType: BOX, cellAddress: box}]
        virtualClusters: {wide: {virtualCells: [{cellType: BOX, cellNumber: 2}]}}
        """);
  }

  @Test
  void theExcessWaitIsGivenByPolicyAndByTenant() throws IOException {
    JsonNode result = ReplayRun.of(directory, "tenants @trace.csv --json").json();

    assertThat(result.at("/policies").findValuesAsText("cost")).containsExactly("0", "21");
    assertThat(result.at("/tenants").findValuesAsText("quota")).containsExactly("0", "21");
    assertThat(ReplayRun.of(directory, "tenants @trace.csv").out()).containsPattern("quota +21 ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      --cells @greedy.yaml                 | greedy.yaml: over-committed at level BOX
      --cells @absent.yaml                 | absent.yaml: no such file
      --policy fair                        | choose from hived, quota
      --schedule @out.csv                  | needs exactly one --policy
      """)
  void aMistakeGetsOneLine(String arguments, String message) {
    ReplayRun run = ReplayRun.of(directory, "tenants @trace.csv " + arguments);

    assertThat(run.err()).contains(message).hasLineCount(1);
    assertThat(run.exitCode()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"basic, 3, 4 8", "design, 20, 193 26", "feature4, 6, 12 8"})
  void examplesOfHivedLoadUnchanged(String name, int nodes, String devices) {
    Layout layout = CellsFile.read(PublicTraces.find("gangs/hived/" + name + ".yaml"));

    assertThat(layout.nodes()).hasSize(nodes);
    assertThat(new CellAllocator(layout).usage())
        .extracting(usage -> Integer.toString(usage.devices()))
        .containsExactly(devices.split(" "));
  }
}
