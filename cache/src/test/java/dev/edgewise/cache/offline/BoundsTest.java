package dev.edgewise.cache.offline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.cache.Audit;
import dev.edgewise.cache.policy.Costs;
import dev.edgewise.cache.policy.Group;
import dev.edgewise.cache.policy.PolicyName;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BoundsTest {
  @Test
  void boundsAreAtMostTheOptimumWhichIsAtMostEveryPolicy() {
    long optima = 0;
    long joint = 0;
    long split = 0;
    for (long seed = 0; seed < 120; seed++) {
      Random random = new Random(seed);
      Group group = Audit.randomGroup(random, 3, 2);
      Requests requests =
          Audit.randomRequests(random, group, 2 + random.nextInt(4), 5 + random.nextInt(40));
      long optimum = ExactOptimum.of(group, requests).orElseThrow();
      long known = Audit.cost(PolicyName.BYPASS, group, requests, seed);
      long jointBound = LowerBound.joint(group, requests, known, 300, () -> {});
      long splitBound = LowerBound.split(group, requests, known, () -> {});

      assertThat(List.of(jointBound, splitBound))
          .as("seed %d", seed)
          .allMatch(bound -> bound <= optimum);
      for (PolicyName name : PolicyName.values()) {
        assertThat(Audit.cost(name, group, requests, seed))
            .as("%s, seed %d", name, seed)
            .isGreaterThanOrEqualTo(optimum);
      }
      optima += optimum;
      joint += jointBound;
      split += splitBound;
    }

    assertThat((double) joint / (double) optima).isGreaterThan(0.98);
    assertThat((double) split / (double) optima).isGreaterThan(0.75);
  }

  @Test
  void optimumMayFetchIntoACacheThatWasNotAsked() {
    Group group = Group.ofEqual(2, 1, new Costs(1, 10, 10));
    Requests alternating = new Requests(new int[8], new int[] {0, 1, 0, 1, 0, 1, 0, 1});

    // Two fetches, and four relays for the file that lives next door.
    assertThat(ExactOptimum.of(group, alternating)).hasValue(24);
  }

  @Test
  void anyPricesGiveAValidBoundAndNegativeOnesAreRefused() {
    Random random = new Random(1);
    Group group = Group.ofEqual(2, 1, new Costs(1, 3, 4));
    Requests requests = Audit.randomRequests(random, group, 4, 30);
    Problem problem = new Problem(requests, group.slots(), 100, 300, 400);
    long optimum = 100 * ExactOptimum.of(group, requests).orElseThrow();

    for (int i = 0; i < 500; i++) {
      long[][] prices = {random.longs(10, 0, 100).toArray(), random.longs(10, 0, 100).toArray()};
      assertThat(PriceCheck.bound(problem, new Prices(3, prices))).isBetween(1L, optimum);
    }
    assertThatThrownBy(() -> PriceCheck.bound(problem, new Prices(30, new long[][] {{0}, {-1}})))
        .hasMessageContaining("negative");
  }

  @Test
  void manyCachesGetABoundAndNoOptimum() {
    Group group = Group.ofEqual(40, 2, new Costs(1, 5, 20));
    Requests requests = Audit.randomRequests(new Random(1), group, 300, 3_000);
    long known = Audit.cost(PolicyName.HEDGED, group, requests, 1);

    assertThat(LowerBound.of(group, requests, known, () -> {})).isBetween(known / 2, known);
    assertThat(ExactOptimum.of(group, requests)).isEmpty();
  }
}
