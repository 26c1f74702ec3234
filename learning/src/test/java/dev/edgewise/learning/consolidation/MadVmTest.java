package dev.edgewise.learning.consolidation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MadVmTest {
  private static final Simulation.Observer NOBODY = (slot, moves) -> {};

  @Test
  void staysWithinThreePercentOfTheExactOptimumOnTinyCases() {
    for (long seed = 1; seed <= 3; seed++) {
      TinyCase tiny = new TinyCase(seed);
      TinyCase.Optimum optimum = tiny.solve();
      double[][] demand = tiny.draw(2_000);
      Simulation simulation = new Simulation(tiny.cluster(), demand);
      double best = simulation.run(optimum.policy(), NOBODY).cost();

      assertThat(best / optimum.meanCost()).as("seed %d", seed).isBetween(0.96, 1.04);
      assertThat(Hindsight.optimum(tiny.cluster(), demand, simulation.start()).orElseThrow())
          .isBetween(Hindsight.lowerBound(tiny.cluster(), demand), best);
      assertThat(simulation.run(new MadVm(tiny.cluster()), NOBODY).cost() / best)
          .as("seed %d", seed)
          .isBetween(0.995, 1.03);
    }
  }

  @Test
  void exactOptimumOfAlternatingDemandIsWhatCanBeWorkedOutByHand() {
    // One VM is full and the other alternates. Idle, it is best beside the first, at 550; full, it
    // is best alone, at 1,000. So it moves before every slot.
    Chain flips =
        new Chain(
            new double[][] {{0, 1}, {1, 0}}, new double[] {0, 1}, new double[2], 0, Trend.flat(0));
    Chain full =
        new Chain(
            new double[][] {{0, 1}, {0, 1}}, new double[] {1, 1}, new double[2], 0, Trend.flat(1));
    assertThat(new ExactMdp(Cluster.standard(2, 2, 1), List.of(flips, full)).meanCost())
        .isCloseTo((550 + 1_000) / 2.0 + 20, within(0.01));
  }

  @Test
  void beatsBothBaselinesOnADailyCycle() {
    Cluster cluster = Cluster.standard(40, 10, 4);
    Simulation simulation = new Simulation(cluster, DailyCycle.generate(40, 576, 0.05, 1));

    assertThat(simulation.run(new MadVm(cluster), NOBODY).cost())
        .isLessThan(0.99 * simulation.run(new Threshold(cluster), NOBODY).cost())
        .isLessThan(0.9 * simulation.run(new StaticPacking(), NOBODY).cost());
  }

  @Test
  void drainsAHostOfManyIdleVmsUnderTheCap() {
    Cluster cluster = Cluster.standard(200, 2, 4);
    int[] placement = IntStream.range(0, 200).map(vm -> vm % 2).toArray();
    List<Chain> chains = Collections.nCopies(200, DemandModel.steady(0.005));

    for (int slot = 0; slot < 25; slot++) {
      List<Move> moves = Planner.plan(cluster, chains, 0, placement).moves();
      assertThat(moves).hasSize(cluster.maxMoves());
      moves.forEach(move -> placement[move.vm()] = move.to());
    }

    assertThat(cluster.usage(placement, new double[200])).isEqualTo(new Cluster.Usage(300, 0, 1));
  }

  @Test
  void doesNotChaseScatterAroundSteadyMeans() {
    SplittableRandom random = new SplittableRandom(1);
    double[] means = random.doubles(60, 0.05, 0.35).toArray();
    double[][] demand = new double[200][];
    Arrays.setAll(
        demand, slot -> DoubleStream.of(means).map(mean -> mean * random.nextDouble(2)).toArray());
    Cluster cluster = Cluster.standard(60, 15, 4);
    Simulation simulation = new Simulation(cluster, demand);

    Simulation.Outcome outcome = simulation.run(new MadVm(cluster), NOBODY);

    assertThat(outcome.moves()).isLessThan(0.15);
    assertThat(outcome.cost()).isLessThan(simulation.run(new StaticPacking(), NOBODY).cost());
  }

  @Test
  void forecastIgnoresScatterButFollowsALastingStep() {
    SplittableRandom random = new SplittableRandom(1);
    DemandModel model = new DemandModel();
    random.doubles(200, 0, 0.2).forEach(reading -> model.observe(reading, new Drift()));
    assertThat(model.chain().usual().trust()).isLessThan(0.2);
    assertThat(expected(model)).isCloseTo(0.1, within(0.03));

    random.doubles(4, 0.85, 0.95).forEach(reading -> model.observe(reading, new Drift()));
    assertThat(expected(model)).isCloseTo(0.9, within(0.15));
  }

  @Test
  void stateOfTheFirstReleaseGoesOnFromItsTrend() {
    DemandModel model = new DemandModel();
    new SplittableRandom(1)
        .doubles(50, 0.55, 0.65)
        .forEach(reading -> model.observe(reading, new Drift()));
    DemandModel.State state = model.state();

    DemandModel restored =
        new DemandModel(new DemandModel.State(state.current(), state.trend(), state.levels()));

    assertThat(expected(restored)).isCloseTo(0.6, within(0.05));
    assertThat(restored.chain().usual().slots()).isEqualTo(50);
    assertThat(restored.chain().usual().variance()).isPositive();
  }

  private static double expected(DemandModel model) {
    return Planner.expectedDemand(List.of(Vm.UNIT), List.of(model.chain()), 0)[0];
  }

  @Test
  void drainThatIsHalfDoneGoesOnThoughAnotherLooksALittleBetter() {
    // The third host saves 10 W more, but takes 25 more moves to empty than the first.
    Cluster cluster = Cluster.standard(150, 3, 4);
    int[] placement = IntStream.range(0, 150).map(vm -> vm < 35 ? 0 : vm < 90 ? 1 : 2).toArray();
    Host dearer = new Host(4, Long.MAX_VALUE, 260, 510, 50);
    Cluster uneven =
        new Cluster(
            List.of(cluster.hosts().get(0), cluster.hosts().get(1), dearer),
            cluster.vms(),
            2_500,
            20,
            3);

    assertThat(
            Planner.plan(uneven, Collections.nCopies(150, DemandModel.steady(0.01)), 0, placement)
                .draining())
        .hasValue(0);
  }

  @Test
  void vmsGoStraightToTheHostThatStaysAwake() {
    Host frugal = new Host(16, Long.MAX_VALUE, 120, 300, 8);
    Host standard = Host.standard(16);
    Vm free = new Vm(4, 0, false);
    Cluster cluster =
        new Cluster(
            List.of(standard, frugal, standard, standard),
            List.of(new Vm(4, 0, true), free, free, free),
            2_500,
            20,
            10);

    assertThat(
            Planner.plan(
                    cluster,
                    Collections.nCopies(4, DemandModel.steady(0.3)),
                    0,
                    new int[] {0, 1, 2, 3})
                .moves())
        .containsExactlyInAnyOrder(new Move(1, 1, 0), new Move(2, 2, 0), new Move(3, 3, 0));
  }

  @Test
  void randomPlansRespectMemoryPinsAndTheCap() {
    SplittableRandom random = new SplittableRandom(1);
    int moved = 0;
    for (int round = 0; round < 200; round++) {
      List<Host> hosts =
          Stream.generate(() -> new Host(random.nextInt(2, 9), random.nextInt(8, 24), 100, 300, 5))
              .limit(5)
              .toList();
      List<Vm> vms =
          Stream.generate(
                  () -> new Vm(random.nextInt(1, 4), random.nextInt(1, 6), random.nextInt(8) == 0))
              .limit(12)
              .toList();
      Cluster cluster = new Cluster(hosts, vms, 2_500, 20, random.nextInt(1, 8));
      int[] placement = random.ints(12, 0, 4).toArray();
      List<Move> moves =
          Planner.plan(
                  cluster, random.doubles(12).mapToObj(DemandModel::steady).toList(), 0, placement)
              .moves();

      assertThat(moves).hasSizeLessThanOrEqualTo(cluster.maxMoves());
      for (Move move : moves) {
        assertThat(placement[move.vm()]).isEqualTo(move.from());
        placement[move.vm()] = move.to();
        assertThat(vms.get(move.vm()).pinned()).isFalse();
        assertThat(
                IntStream.range(0, 12)
                    .filter(vm -> placement[vm] == move.to())
                    .mapToLong(vm -> vms.get(vm).memory())
                    .sum())
            .isLessThanOrEqualTo(hosts.get(move.to()).memory());
        moved++;
      }
    }
    assertThat(moved).isGreaterThan(200);
  }

  @Test
  void thresholdShedsAboveFullAndDrainsUpToNinetyPercent() {
    Threshold policy = new Threshold(Cluster.standard(2, 2, 1));

    policy.observe(new double[] {0.6, 0.4});
    assertThat(policy.decide(new int[] {0, 0})).isEmpty();
    assertThat(policy.decide(new int[] {0, 1})).isEmpty();
    policy.observe(new double[] {0.6, 0.5});
    assertThat(policy.decide(new int[] {0, 0})).containsExactly(new Move(0, 0, 1));
    policy.observe(new double[] {0.6, 0.25});
    assertThat(policy.decide(new int[] {0, 1})).containsExactly(new Move(1, 1, 0));
  }

  @Test
  void modelLearnsTransitionsRefusesNonsenseAndCanBeRestored() {
    DemandModel model = new DemandModel();
    Drift drift = new Drift();
    DoubleStream.of(0.1, 0.9, 0.1, 0.9, 0.5).forEach(reading -> model.observe(reading, drift));
    DemandModel.State state = model.state();

    for (double bad : new double[] {-0.1, Double.NaN, Double.POSITIVE_INFINITY, 50}) {
      assertThatThrownBy(() -> model.observe(bad, drift))
          .isInstanceOf(IllegalArgumentException.class);
    }

    assertThat(new DemandModel(model.state()).state()).isEqualTo(state);
    Chain chain = model.chain();
    assertThat(chain.chance(0, 4)).isEqualTo(1);
    assertThat(chain.chance(4, 0) + chain.chance(4, 2)).isCloseTo(1, within(1e-12));
    assertThat(chain.chance(2, 2)).isEqualTo(1);
  }
}
