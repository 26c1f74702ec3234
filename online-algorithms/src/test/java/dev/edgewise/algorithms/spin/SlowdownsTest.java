package dev.edgewise.algorithms.spin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class SlowdownsTest {
  private final Slowdowns slowdowns = new Slowdowns();

  @Test
  void learnsEachKindsSlowdownThoughItsEstimatesAreAlwaysOff() {
    for (int run = 0; run < 30; run++) {
      slowdowns.observe("vgg", Span.ONE_NODE, 100, 300);
      slowdowns.observe("vgg", Span.SEVERAL_NODES, 100, 3_000);
      slowdowns.observe("resnet", Span.ONE_NODE, 100, 50);
      slowdowns.observe("resnet", Span.SEVERAL_NODES, 100, 100);
    }

    assertThat(slowdowns.factor("vgg", Span.SEVERAL_NODES)).isCloseTo(10, within(0.5));
    assertThat(slowdowns.factor("resnet", Span.SEVERAL_NODES)).isCloseTo(2, within(0.1));
    assertThat(slowdowns.factor("unseen", Span.SEVERAL_NODES)).isBetween(3.5, 5.0);
    assertThat(slowdowns.estimates("vgg", 100).applyAsLong(Span.SEVERAL_SITES)).isEqualTo(400);
  }

  @Test
  void aFreakRunStaysWithinBounds() {
    slowdowns.observe("slow", Span.SEVERAL_NODES, 1, Long.MAX_VALUE);
    slowdowns.observe("quick", Span.SEVERAL_SITES, Long.MAX_VALUE, 0);

    assertThat(slowdowns.factor("slow", Span.SEVERAL_NODES)).isBetween(10.0, 100.0);
    assertThat(slowdowns.factor("quick", Span.SEVERAL_SITES)).isEqualTo(1);
  }

  @Test
  void aSnapshotRestoresTheKindsThatRanLast() {
    for (int kind = 0; kind <= Slowdowns.MAX_KINDS; kind++) {
      slowdowns.observe("kind" + kind, Span.SEVERAL_NODES, 10, 10L + kind);
    }
    Slowdowns restored = new Slowdowns(slowdowns.snapshot());

    assertThat(restored.snapshot().kinds())
        .hasSize(Slowdowns.MAX_KINDS)
        .map(Slowdowns.Kind::name)
        .doesNotContain("kind0");
    assertThat(restored.factor("kind7", Span.SEVERAL_NODES))
        .isEqualTo(slowdowns.factor("kind7", Span.SEVERAL_NODES));
  }
}
