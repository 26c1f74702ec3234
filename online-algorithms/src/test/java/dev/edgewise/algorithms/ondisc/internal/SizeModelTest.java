package dev.edgewise.algorithms.ondisc.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SizeModelTest {
  private final SizeModel model = new SizeModel(1_000);

  private static SizeClass kind(String tenant, String kind) {
    return SizeClass.of(SizeClass.Scale.SLOWNESS, tenant, kind);
  }

  private void ran(SizeClass sizeClass, double... sizes) {
    for (double size : sizes) {
      model.observe(new Observation(sizeClass, 0, size, true));
    }
  }

  /** The prior is Pareto with index 1, whose hazard is 1 / (typical + age). A bin is 19% wide. */
  @ParameterizedTest
  @ValueSource(doubles = {0, 1_000, 50_000, 1e9})
  void withNothingSeenTheRankGrowsWithTheAge(double age) {
    assertThat(model.of(kind("t", "k")).rank(age).value() / (1_000 + age)).isBetween(0.84, 1.19);
  }

  @Test
  void kindOfTwoSizesIsTriedUpToTheSmallerOne() {
    SizeClass mixed = kind("t", "mixed");
    for (int round = 0; round < 50; round++) {
      ran(mixed, 100, 100_000);
    }
    SizeDistribution sizes = model.of(mixed);

    // About 100 of work ends half of them, and one that outlasts that has nearly 100,000 to go.
    assertThat(sizes.rank(0).value()).isBetween(180.0, 300.0);
    assertThat(sizes.rank(0).until()).isBetween(100.0, 200.0);
    assertThat(sizes.rank(1_000).value()).isBetween(90_000.0, 120_000.0);
    assertThat(sizes.rank(90_000).value()).isLessThan(30_000);
    assertThat(sizes.rank(1_000_000).value()).isBetween(840_000.0, 1_190_000.0);
  }

  @Test
  void newKindIsLikeItsTenantsOthersAndANewTenantLikeEveryone() {
    for (int round = 0; round < 30; round++) {
      ran(kind("quick", "k" + round), 10);
      ran(kind("slow", "k" + round), 1e6);
    }

    assertThat(model.of(kind("quick", "new")).quantileLeft(0, 0.5)).isBetween(8.0, 14.0);
    assertThat(model.of(kind("slow", "new")).quantileLeft(0, 0.5)).isBetween(8e5, 14e5);
    assertThat(model.of(kind("new", "new")).quantileLeft(0, 0.25)).isLessThan(14);
    assertThat(model.of(kind("new", "new")).quantileLeft(0, 0.75)).isGreaterThan(8e5);
  }

  @Test
  void jobsThatAreStillRunningCount() {
    SizeClass batch = kind("t", "batch");
    for (int job = 0; job < 4; job++) {
      model.observe(new Observation(batch, 0, 50_000, false));
    }

    assertThat(model.of(batch).rank(0).value()).isGreaterThan(model.of(batch).rank(50_000).value());
  }

  @Test
  void estimatesAreBelievedUntilTheyHaveBeenWrong() {
    SizeClass estimated = SizeClass.of(SizeClass.Scale.ESTIMATE, "t", "k");
    assertThat(model.of(estimated).quantileLeft(0, 0.5)).isBetween(0.95, 1.1);

    ran(estimated, 0.1, 0.1, 0.1, 0.1, 0.1);
    assertThat(model.of(estimated).quantileLeft(0, 0.5)).isBetween(0.09, 0.12);
  }

  @Test
  void kindThatChangesIsFollowed() {
    SizeClass changing = kind("t", "changing");
    IntStream.range(0, 1_000).forEach(job -> ran(changing, 10));
    IntStream.range(0, 20).forEach(job -> ran(changing, 10_000));

    assertThat(model.of(changing).quantileLeft(0, 0.5)).isBetween(8_000.0, 14_000.0);
  }
}
