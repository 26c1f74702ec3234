package dev.edgewise.coordinator.cells;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.algorithms.hived.Allocation;
import dev.edgewise.algorithms.hived.CellAllocator;
import dev.edgewise.algorithms.hived.GangRequest;
import dev.edgewise.algorithms.hived.Layout;
import dev.edgewise.algorithms.hived.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CellsFileTest {
  private static final String SITE =
      """
      physicalCluster:
        cellTypes:
          BOX: {childCellType: GPU, childCellNumber: 2, isNodeLevel: true}
          SITE: {childCellType: BOX, childCellNumber: 2}
        physicalCells:
        - cellType: SITE
          cellChildren:
          - cellAddress: 1.10
          - cellAddress: edge-b
            cellChildren: [{cellAddress: 8}, {cellAddress: 9, pinnedCellId: cam}]
      virtualClusters:
        0e4a51: &owner
          virtualCells: [{cellType: SITE.BOX.GPU, cellNumber: 1}]
        007:
          <<: *owner
          pinnedCells: [{pinnedCellId: cam}]
      """;

  @TempDir Path directory;

  private Layout read(String text) throws IOException {
    return CellsFile.read(Files.writeString(directory.resolve("cells.yaml"), text));
  }

  @Test
  void namesStayAsTypedAndAliasesAreFollowed() throws IOException {
    Layout layout = read("\uFEFF" + SITE.replace("\n", "\r\n"));
    CellAllocator cells = new CellAllocator(layout);
    cells.setHealthy("edge-b", true);

    assertThat(layout.nodes()).containsExactly("1.10", "edge-b");
    assertThat(cells.usage())
        .extracting(usage -> usage.tenant() + "=" + usage.devices())
        .containsExactly("0e4a51=1", "007=2");
    Outcome pinned = cells.request(new GangRequest("g", "007", 0, List.of(1), "GPU", "cam"));
    assertThat(((Outcome.Bind) pinned).allocation().members())
        .containsExactly(new Allocation.Member("edge-b", List.of(9), List.of(1)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          cellNumber: 1 | cellNumber: 2 | over-committed at level GPU of the chain SITE: tenants own 5
          cellNumber: 1 | cellNumber: 999999999 | over-committed at level GPU
          cellNumber: 1 | cellNumber: 1.5 | line 13, virtualClusters.0e4a51.virtualCells[0].cellNumber: expected a whole
          isNodeLevel | isNodelevel | line 3, physicalCluster.cellTypes.BOX.isNodelevel: unknown key 'isNodelevel'; the nearest valid one is 'isNodeLevel'
          isNodeLevel: true | isNodeLevel: no | line 6, physicalCluster.physicalCells[0].cellType: neither SITE nor
          SITE.BOX.GPU | SITE.GPU | unknown child type of SITE 'GPU'; the nearest valid one is 'BOX'
          [{pinnedCellId: cam | [{pinnedCellId: can | unknown pinned cell 'can'; the nearest valid one is 'cam'
          childCellType: GPU | childCellType: SITE | the type contains itself
          BOX, childCellNumber: 2 | BOX, childCellNumber: 3 | line 6, physicalCluster.physicalCells[0]: a SITE has 3 children, but 2
          GPU, childCellNumber: 2 | GPU, childCellNumber: 5000 | BOX must have 1 to 4096 children
          cellAddress: 1.10 | cellAddress: | line 8, physicalCluster.physicalCells[0].cellChildren[0]: a BOX is a node, and needs an address
          cellAddress: 8 | cellAddress: 9 | device 9 of type GPU on node edge-b is listed twice
          007: | 0e4a51: | line 14, virtualClusters.0e4a51: this key is given twice
          <<: *owner | <<: *other | line 15: not valid YAML
          """)
  void aMistakeNamesItsPlaceAndCause(String right, String wrong, String message) {
    assertThatThrownBy(() -> read(SITE.replace(right, wrong)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith(directory.toString())
        .hasMessageContaining(message);
  }

  @Test
  void sizeNestingAndAliasesHaveLimits() {
    String doubling =
        IntStream.range(0, 40)
            .mapToObj(i -> "  a%d: &a%d {<<: [*a%d, *a%d]}\n".formatted(i + 1, i + 1, i, i))
            .collect(
                Collectors.joining(
                    "", "webServerAddress:\n  a0: &a0 {}\n", "physicalCluster: *a40"));

    assertThatThrownBy(() -> read(SITE + "#\n".repeat(1 << 19)))
        .hasMessageContaining("larger than");
    assertThatThrownBy(() -> read("[".repeat(10_000))).hasMessageContaining("Nesting");
    assertThatThrownBy(() -> read("&self {<<: *self}")).hasMessageContaining("nested more than");
    assertThatThrownBy(() -> read(doubling)).hasMessageContaining("once aliases are written out");
    assertThatThrownBy(() -> read(SITE.replace("cellType: SITE\n", "cellType:\u00A0SITE\n")))
        .hasMessageContaining("non-breaking space");
    assertThatThrownBy(() -> read("")).hasMessageContaining("physicalCells: at least one cell");
  }
}
