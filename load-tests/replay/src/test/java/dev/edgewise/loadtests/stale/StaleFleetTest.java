package dev.edgewise.loadtests.stale;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.algorithms.ondisc.simulation.Outcome;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StaleFleetTest {
  private static final int MEAN_SIZE = 100;
  private static final int JOBS = Integer.getInteger("edgewise.jobs", 1_500);

  /** Poisson arrivals at random homes that are one tick apart, with no cloud. */
  private static Instance site(
      int homes, double load, boolean equalSizes, double firstSpeed, long seed) {
    Random random = new Random(seed);
    List<Job> jobs = new ArrayList<>();
    double time = 0;
    for (int id = 0; id < JOBS; id++) {
      time += random.nextExponential() * MEAN_SIZE / (load * homes);
      double size = Math.ceil(MEAN_SIZE * (equalSizes ? 1 : random.nextExponential()));
      int home = random.nextInt(homes);
      Ticks hops = Ticks.of(homes, server -> server == home ? 0 : 1);
      Ticks work =
          Ticks.of(homes, server -> (long) Math.ceil(size / (server == 0 ? firstSpeed : 1)));
      jobs.add(new Job("j" + id, (long) time, 1, work, hops, hops));
    }
    return new Instance(
        IntStream.range(0, homes).mapToObj(index -> new Server("s" + index, true)).toList(), jobs);
  }

  private static Outcome run(Instance instance, Conditions conditions, DispatchRule dispatch) {
    return StaleFleet.run(instance, conditions, dispatch, released -> {});
  }

  @ParameterizedTest
  @CsvSource({"0.5,0", "0.5,0.5", "0.9,0", "0.9,0.5"})
  void liveDispatchBeatsRandomAndNaiveChoiceOnAnOldBoard(double load, double noise) {
    Instance instance = site(20, load, false, 1, 1);
    Map<DispatchRule, Double> means = new EnumMap<>(DispatchRule.class);
    for (DispatchRule dispatch : DispatchRule.values()) {
      long cost = run(instance, new Conditions(10, noise, 1, 1, 1), dispatch).cost();
      means.put(dispatch, StaleFleet.STEPS.ticks(cost).doubleValue() / MEAN_SIZE / JOBS);
    }
    System.out.println("Load " + load + ", noise " + noise + ", mean response in jobs: " + means);

    assertThat(means.get(DispatchRule.ONDISC))
        .isLessThan(means.get(DispatchRule.NO_DECLINES))
        .isLessThan(means.get(DispatchRule.RANDOM))
        .isLessThan(means.get(DispatchRule.CHEAPEST_QUOTE));
  }

  @Test
  void oneServerWithTrueEstimatesCostsWhatTheExactReplayDoes() {
    Instance instance = site(1, 0.8, false, 1, 1);
    long cost = run(instance, new Conditions(3, 0, 1, 1, 1), DispatchRule.ONDISC).cost();

    assertThat(StaleFleet.STEPS.ticks(cost).longValueExact())
        .isEqualTo(Simulation.run(instance, Simulation.Settings.plain(Policy.ONDISC)).cost());
  }

  @ParameterizedTest
  @CsvSource({"0.3,1.05", "0.5,1", "0.7,0.9"})
  void cautionShortensTheTailWhereAFastServerHasSlowSpells(double load, double share) {
    Map<Double, Double> tails = new TreeMap<>();
    for (double caution : new double[] {0, 1, 2}) {
      double p99 = 0;
      double mean = 0;
      for (int seed = 1; seed <= 3; seed++) {
        Outcome outcome =
            run(
                site(4, load, true, 2, seed),
                new Conditions(0, 0, 8, caution, seed),
                DispatchRule.ONDISC);
        p99 += StaleFleet.STEPS.ticks(outcome.p99Response()).doubleValue() / 3;
        mean += StaleFleet.STEPS.ticks(outcome.cost()).doubleValue() / JOBS / 3;
      }
      System.out.printf(
          Locale.ROOT, "Load %s, caution %s: mean %.0f, p99 %.0f%n", load, caution, mean, p99);
      tails.put(caution, p99);
    }

    assertThat(tails.get(1.0)).isLessThan(share * tails.get(0.0));
  }
}
