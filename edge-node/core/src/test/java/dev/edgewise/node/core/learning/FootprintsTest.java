package dev.edgewise.node.core.learning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.internal.Footprint;
import dev.edgewise.node.model.run.ResourceUsage;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FootprintsTest {
  private final Footprints model = new Footprints(4);

  private void learn(
      long ranMs, long processorMs, long forCoreMs, long forDiskMs, Footprint crowding) {
    ResourceUsage usage =
        new ResourceUsage(
            Duration.ofMillis(processorMs),
            null,
            new ResourceUsage.Pressure(Duration.ofMillis(forCoreMs), Duration.ofMillis(forDiskMs)));
    model.learn("kind", new Footprints.Run(ranMs * 1_000, usage, crowding, true));
  }

  @Test
  void timeLostToNeighboursIsNoPartOfAFootprint() {
    // Alone it computes for three seconds and then writes for one.
    learn(9_000, 3_000, 3_000, 3_000, new Footprint(2, 3));

    assertThat(model.of("kind")).contains(new Footprint(0.1875, 0.5));
  }

  @Test
  void aRunWithoutFiguresLeavesWhatIsKnown() {
    Footprints.Run blind =
        new Footprints.Run(1_000, ResourceUsage.UNKNOWN, new Footprint(1, 1), true);
    learn(1_000, 1_000, 0, 0, new Footprint(1, 1));

    model.learn("kind", blind);
    model.learn("other", blind);

    assertThat(model.of("kind")).contains(new Footprint(0.25, 0));
    assertThat(model.of("other")).contains(Footprint.NONE);
    assertThat(model.counts().refused()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itLosesToTheBaselineOnADiskThatServesSeveralAsFastAsOne(boolean diskScales) {
    for (int run = 0; run < 40; run++) {
      int writers = 1 + run % 3;
      long ms = diskScales ? 1_000 : 1_000L * writers;
      learn(ms, 0, 0, ms, new Footprint(1, writers));
    }

    assertThat(model.comparison().orElseThrow().loses()).isEqualTo(diskScales);
  }

  @Test
  void itForgetsTheKindsThatItHasNotSeenForLongest() {
    Footprints.Run run = new Footprints.Run(1, ResourceUsage.UNKNOWN, new Footprint(1, 1), true);
    IntStream.range(0, 2_000).forEach(kind -> model.learn("kind-" + kind, run));

    assertThat(model.of("kind-0")).isEmpty();
    assertThat(model.state().kinds()).hasSize(1_024);
  }
}
