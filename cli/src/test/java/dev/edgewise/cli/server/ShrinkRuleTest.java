package dev.edgewise.cli.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShrinkRuleTest {
  private static final long MB = 1 << 20;

  private final ShrinkRule rule = new ShrinkRule();

  @Test
  void busyNodeOrOneThatHoldsMuchIsNotPaused() {
    assertThat(rule.isDue(0.5, 50 * MB, 20 * MB)).isFalse();
    assertThat(rule.isDue(0, 250 * MB, 200 * MB)).isFalse();
    assertThat(rule.isDue(0, 50 * MB, 20 * MB)).isTrue();
  }

  @Test
  void heapThatHasNotGrownIsLeftAlone() {
    rule.shrunkTo(25 * MB);

    assertThat(IntStream.range(0, 1_000)).noneMatch(interval -> rule.isDue(0, 26 * MB, 20 * MB));
  }

  @Test
  void heapThatKeepsGrowingIsShrunkEverMoreRarely() {
    IntStream due =
        IntStream.range(0, 400)
            .filter(interval -> rule.isDue(0, 50 * MB, 20 * MB))
            .peek(interval -> rule.shrunkTo(25 * MB));

    assertThat(due.toArray()).containsExactly(0, 2, 6, 14, 30, 62, 126, 254, 382);
  }
}
