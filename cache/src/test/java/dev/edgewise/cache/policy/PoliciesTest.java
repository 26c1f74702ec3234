package dev.edgewise.cache.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.cache.Audit;
import dev.edgewise.cache.offline.Requests;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PoliciesTest {
  private static final Costs COSTS = new Costs(1, 5, 20);

  private static Requests sequence(int length, IntUnaryOperator cache, IntUnaryOperator key) {
    return new Requests(
        IntStream.range(0, length).map(cache).toArray(),
        IntStream.range(0, length).map(key).toArray());
  }

  private static long cost(PolicyName name, Group group, Requests requests) {
    return Audit.cost(name, group, requests, 1);
  }

  @Test
  void everyDecisionCanBeCarriedOutAndHedgingStaysNearTheCheaperPolicy() {
    for (long seed = 0; seed < 150; seed++) {
      Random random = new Random(seed);
      Group group = Audit.randomGroup(random, 6, 5);
      Requests requests = Audit.randomRequests(random, group, 2 + random.nextInt(60), 5_000);
      Map<PolicyName, Long> costs = new EnumMap<>(PolicyName.class);
      for (PolicyName name : PolicyName.values()) {
        costs.put(name, Audit.cost(name, group, requests, seed));
      }

      long cheaper = Math.min(costs.get(PolicyName.CAMUL), costs.get(PolicyName.FREQUENCY));
      assertThat(costs.get(PolicyName.HEDGED))
          .as("seed %d", seed)
          .isLessThanOrEqualTo(cheaper * 3 / 2 + 3L * group.totalSlots() * group.costs().fetch());
    }
  }

  @Test
  void camulRentsUntilAFetchHasPaidForItselfFourTimes() {
    CachePolicy<String> policy = PolicyName.CAMUL.create(Group.ofEqual(2, 1, COSTS), new Random(1));

    List<Decision<String>> atFirst =
        Stream.generate(() -> policy.request(0, "model")).limit(17).toList();
    List<Decision<String>> atSecond =
        Stream.generate(() -> policy.request(1, "model")).limit(80).toList();

    assertThat(atFirst.subList(0, 15))
        .containsOnly(new Decision<>(null, Decision.Service.BYPASS, null));
    assertThat(atFirst.get(15))
        .isEqualTo(new Decision<>(new Decision.Fetch<>(0, null), Decision.Service.HIT, 0));
    assertThat(atSecond.subList(0, 79))
        .containsOnly(new Decision<>(null, Decision.Service.RELAY, 0));
    assertThat(atSecond.get(79).fetch()).isEqualTo(new Decision.Fetch<>(1, null));
  }

  @Test
  void filesRequestedOnceHurtLru() {
    Group group = Group.ofEqual(1, 10, COSTS);
    Requests once = sequence(1_000, i -> 0, i -> i);

    assertThat(cost(PolicyName.LRU, group, once)).isEqualTo(20_000);
    assertThat(cost(PolicyName.CAMUL, group, once)).isEqualTo(5_000);
  }

  @Test
  void oneStrayRequestHurtsLruWithRelay() {
    Group group = Group.ofEqual(2, 1, COSTS);
    Requests stray = sequence(10_001, i -> Math.min(i, 1), i -> 0);

    assertThat(cost(PolicyName.LRU_RELAY, group, stray)).isEqualTo(10_020);
    assertThat(cost(PolicyName.CAMUL, group, stray)).isLessThan(200);
  }

  @Test
  void hedgingLeavesCountsThatAnOldFavouriteMisleads() {
    Group group = Group.ofEqual(1, 1, COSTS);
    // Each file is popular for less time than the counts take to forget the one before.
    Requests fickle = sequence(100_000, i -> 0, i -> i / 500);

    long frequency = cost(PolicyName.FREQUENCY, group, fickle);
    long camul = cost(PolicyName.CAMUL, group, fickle);

    assertThat(frequency).isGreaterThan(10 * camul);
    assertThat(cost(PolicyName.HEDGED, group, fickle)).isLessThan(camul * 11 / 10);
  }

  /** One cache, and K + 1 files in a cycle, each requested until it is demanded. */
  @Test
  void onACycleMarkingGrowsLikeLogKAndLruLikeK() {
    Costs costs = new Costs(1, 1, 1);
    List<Double> marking = new ArrayList<>();
    List<Double> deterministic = new ArrayList<>();
    for (int slots : List.of(4, 16, 64, 256)) {
      Group group = Group.ofEqual(1, slots, costs);
      int visits = 400 * slots;
      Requests cycle = sequence(visits * Camul.THETA, i -> 0, i -> i / Camul.THETA % (slots + 1));
      // Once full, the optimum drops the file needed last, and so fetches once in K visits. Filling
      // is left out.
      Requests filling = sequence(slots * Camul.THETA, i -> 0, i -> i / Camul.THETA);
      double optimum = (double) (visits - slots) / slots;
      marking.add(
          (double) (cost(PolicyName.CAMUL, group, cycle) - cost(PolicyName.CAMUL, group, filling))
              / optimum);
      deterministic.add(
          (double)
                  (cost(PolicyName.CAMUL_DET, group, cycle)
                      - cost(PolicyName.CAMUL_DET, group, filling))
              / optimum);
    }
    System.out.printf(
        "Ratios on the cycle at K = 4, 16, 64, 256: camul %s, camul-det %s%n",
        marking, deterministic);

    for (int i = 1; i < marking.size(); i++) {
      // Four times the slots add about THETA ln 4 to one ratio, and multiply the other by four.
      assertThat(marking.get(i) - marking.get(i - 1))
          .isBetween(0.7 * Camul.THETA * Math.log(4), 1.3 * Camul.THETA * Math.log(4));
      assertThat(deterministic.get(i) / deterministic.get(i - 1)).isBetween(3.9, 4.1);
    }
  }

  @Test
  void decisionsHoldWithMoreCachesThanAWordHasBits() {
    Group group = Group.ofEqual(150, 1, new Costs(1, 2, 2));
    Requests requests = Audit.randomRequests(new Random(1), group, 100, 30_000);

    for (PolicyName name : List.of(PolicyName.HEDGED, PolicyName.CAMUL, PolicyName.LRU_RELAY)) {
      assertThat(cost(name, group, requests)).isLessThan(cost(PolicyName.BYPASS, group, requests));
    }
  }

  @Test
  void countsAreExactBelowTheLimitAndTheColdestGoPastIt() {
    CountTable table = new CountTable(4_096);
    IntStream.range(0, 3_000).forEach(request -> table.count(request % 1_000));
    IntStream.range(1_000, 100_000).forEach(table::count);

    assertThat(IntStream.range(0, 1_000).map(key -> table.total(table.find(key)))).containsOnly(3);
    assertThat(IntStream.range(0, 100_000).filter(key -> table.find(key) != CountTable.ABSENT))
        .hasSizeBetween(4_000, 4_104);
    table.halveRecentCounts();
    assertThat(table.recent(table.find(7))).isEqualTo(1.5f);
  }
}
