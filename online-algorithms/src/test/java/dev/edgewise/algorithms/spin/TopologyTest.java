package dev.edgewise.algorithms.spin;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class TopologyTest {
  private static final Topology FLEET =
      new Topology(
          List.of(
              new Topology.Node("big", "east", 8),
              new Topology.Node("far", "west", 4),
              new Topology.Node("none", "east", 0),
              new Topology.Node("odd", "east", 3),
              new Topology.Node("tiny", "west", 1)));

  @Example
  void aShapeThatCanNeverFitIsNoGang() {
    assertThat(gang(new Topology.Shape(7, 2))).isPresent();
    assertThat(gang(new Topology.Shape(8, 2))).isEmpty();
    assertThat(gang(new Topology.Shape(1, 9))).isEmpty();
    assertThat(gang(new Topology.Shape(Integer.MAX_VALUE, Integer.MAX_VALUE))).isEmpty();
    assertThat(gang(new Topology.Shape(6, 1, node -> node.site().equals("west")))).isEmpty();
  }

  @Example
  void aGangTakesTheSmallestNodeOrSiteThatHoldsIt() {
    assertThat(nodesOf(new Topology.Shape(3, 1))).containsExactly("odd");
    assertThat(nodesOf(new Topology.Shape(5, 1))).containsExactly("big");
    assertThat(nodesOf(new Topology.Shape(5, 2))).containsExactly("big", "odd");
    assertThat(nodesOf(new Topology.Shape(3, 4))).containsExactly("big", "far");
  }

  @Property(seed = "1")
  void placementsKeepEachWorkerOnOneAllowedNode(@ForAll long seed) {
    Random random = new Random(seed);
    String banned = FLEET.nodeOf(random.nextInt(FLEET.devices())).name();
    Topology.Shape shape =
        new Topology.Shape(
            random.nextInt(1, 4), random.nextInt(1, 3), node -> !node.name().equals(banned));
    Gang gang = gang(shape).orElseThrow();
    long[] busyFor = random.longs(FLEET.devices(), 0, 4).map(time -> time * 15).toArray();
    List<Placement> placements = gang.placements(busyFor, 6);

    assertThat(placements).hasSizeBetween(1, 6);
    for (Placement placement : placements) {
      List<String> nodes =
          placement.devices().stream().mapToObj(device -> FLEET.nodeOf(device).name()).toList();
      assertThat(nodes).hasSize(shape.workers() * shape.devicesEach()).doesNotContain(banned);
      for (int first = 0; first < nodes.size(); first += shape.devicesEach()) {
        assertThat(nodes.subList(first, first + shape.devicesEach()))
            .containsOnly(nodes.get(first));
      }
      assertThat(placement.estimate()).isEqualTo(estimate(spanOf(placement.devices())));
    }
  }

  private static List<String> nodesOf(Topology.Shape shape) {
    return gang(shape).orElseThrow().earliestFinish(new long[FLEET.devices()]).devices().stream()
        .mapToObj(device -> FLEET.nodeOf(device).name())
        .distinct()
        .toList();
  }

  private static Optional<Gang> gang(Topology.Shape shape) {
    return FLEET.gang("g", shape, TopologyTest::estimate);
  }

  private static long estimate(Span span) {
    return switch (span) {
      case ONE_NODE -> 10;
      case SEVERAL_NODES -> 20;
      case SEVERAL_SITES -> 40;
    };
  }

  private static Span spanOf(DeviceSet devices) {
    List<Topology.Node> nodes = devices.stream().mapToObj(FLEET::nodeOf).distinct().toList();
    if (nodes.size() == 1) {
      return Span.ONE_NODE;
    }
    return nodes.stream().map(Topology.Node::site).distinct().count() == 1
        ? Span.SEVERAL_NODES
        : Span.SEVERAL_SITES;
  }
}
