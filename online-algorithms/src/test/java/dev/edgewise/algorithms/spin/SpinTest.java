package dev.edgewise.algorithms.spin;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.edgewise.algorithms.spin.offline.GangInstance;
import dev.edgewise.algorithms.spin.offline.GangJob;
import dev.edgewise.algorithms.spin.offline.GangSchedule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class SpinTest {
  @Example
  void reproducesThePapersExample() {
    GangInstance example = Instances.workedExample();
    Relaxation relaxation = Instances.relax(example);

    assertThat(relaxation.peak()).isCloseTo(60, within(1e-6));
    assertThat(
            relaxation.shares().stream()
                .filter(share -> share.gang() < 2 && share.placement().number() == 0)
                .mapToDouble(Relaxation.Share::fraction)
                .sum())
        .isCloseTo(2 * 0.375, within(1e-4));
    assertThat(Instances.bound(example)).isEqualTo(60);
    assertThat(Instances.optimum(example)).isEqualTo(70);
    assertThat(
            LongStream.range(0, 40)
                .map(seed -> Instances.run(example, GangPolicy.SPIN, seed).makespan())
                .boxed()
                .toList())
        .contains(70L, 96L)
        .isSubsetOf(70L, 96L, 110L);
    assertThat(Instances.run(example, GangPolicy.SPIN_PORTFOLIO, 1).makespan()).isEqualTo(70);
  }

  @Example
  void drawsEachPlacementAsOftenAsItsShare() {
    Relaxation relaxation = Instances.relax(Instances.workedExample());
    RandomGenerator random = new SplittableRandom(1);

    long onTheSlowDevice =
        Stream.generate(() -> relaxation.round(random))
            .limit(4_000)
            .flatMap(List::stream)
            .filter(claim -> requireNonNull(claim.drawn()).number() == 1)
            .count();

    assertThat(onTheSlowDevice / 4_000.0).isCloseTo(2 * 0.625, within(0.03));
  }

  @Property(tries = 60, seed = "1")
  void keepsItsGuaranteeOnOneBatch(@ForAll long seed) {
    GangInstance instance = Instances.random(seed, 6, 10, 0, 0.5);
    GangSchedule schedule = Instances.run(instance, GangPolicy.SPIN, seed);
    long[] loads = new long[instance.devices()];
    schedule
        .runs()
        .forEach(
            run ->
                run.job().sets().get(run.placement()).stream()
                    .forEach(device -> loads[device] += run.end() - run.start()));
    int widest =
        schedule.runs().stream()
            .mapToInt(run -> run.job().sets().get(run.placement()).size())
            .max()
            .orElseThrow();
    long peak = Arrays.stream(loads).max().orElseThrow();
    double rho = 1.5 / 0.5;
    double delta = 0.01;

    assertThat(schedule.makespan()).isLessThanOrEqualTo(widest * peak);
    assertThat((double) peak)
        .isLessThanOrEqualTo(
            rho * (1 + 2 * Math.log(2 * instance.devices() / delta)) * Instances.bound(instance));
  }

  @Property(tries = 60, seed = "2")
  void theSplitIsFeasibleAndMeetsTheCertifiedBound(@ForAll long seed) {
    GangInstance instance = Instances.random(seed, 6, 10, 0, 0);
    Relaxation relaxation = Instances.relax(instance);
    double[] loads = new double[instance.devices()];
    for (Relaxation.Share share : relaxation.shares()) {
      assertThat((double) share.placement().estimate()).isLessThanOrEqualTo(relaxation.peak());
      share.placement().devices().stream()
          .forEach(device -> loads[device] += share.fraction() * share.placement().estimate());
    }

    assertThat(Arrays.stream(loads).max().orElseThrow()).isLessThan(relaxation.peak() + 1e-3);
    assertThat(Instances.bound(instance)).isEqualTo((long) Math.ceil(relaxation.peak() - 1e-6));
  }

  @Property(tries = 20, seed = "3")
  void everyPolicyRunsEachJobOnceOnDevicesOfItsOwn(@ForAll long seed, @ForAll boolean guarded) {
    GangInstance instance = Instances.random(seed, 5, 25, 600, 0.9);
    for (GangPolicy policy : GangPolicy.values()) {
      GangSettings settings =
          guarded ? new GangSettings(policy, 4, 50, OptionalLong.of(100)) : GangSettings.of(policy);
      GangSchedule schedule = GangSchedule.simulate(instance, settings, seed, started -> {});
      long[] freeAt = new long[instance.devices()];
      for (GangSchedule.Run run : schedule.runs()) {
        DeviceSet devices = run.job().sets().get(run.placement());
        assertThat(run.start())
            .isGreaterThanOrEqualTo(Math.max(run.job().release(), devices.latest(freeAt)));
        devices.stream().forEach(device -> freeAt[device] = run.end());
      }
      assertThat(schedule.runs())
          .map(GangSchedule.Run::job)
          .containsExactlyInAnyOrderElementsOf(instance.jobs());
    }
  }

  @Example
  void waitsOneTickRatherThanRunSpreadOut() {
    List<DeviceSet> pairs = List.of(DeviceSet.of(0, 1), DeviceSet.of(2, 3), DeviceSet.of(1, 3));
    GangInstance instance =
        new GangInstance(
            4,
            List.of(
                Instances.exact("a", 0, List.of(DeviceSet.of(0)), 1),
                Instances.exact("b", 0, List.of(DeviceSet.of(2)), 1),
                Instances.exact("pair", 0, pairs, 1, 1, 1_000)));

    assertThat(Instances.optimum(instance)).isEqualTo(2);
    assertThat(GangPolicy.values())
        .allSatisfy(
            policy -> assertThat(Instances.run(instance, policy, 1).makespan()).isEqualTo(2));
  }

  @Example
  void fifoLosesAFactorOfTheDevicesWhenNarrowAndWideJobsAlternate() {
    int devices = 5;
    List<DeviceSet> anyOne = IntStream.range(0, devices).mapToObj(DeviceSet::of).toList();
    List<GangJob> jobs = new ArrayList<>();
    for (int pair = 0; pair < devices; pair++) {
      jobs.add(new GangJob("long" + pair, 0, anyOne, each -> 1_000, each -> 1_000));
      jobs.add(Instances.exact("wide" + pair, 0, List.of(DeviceSet.of(0, 1, 2, 3, 4)), 1));
    }
    GangInstance instance = new GangInstance(devices, jobs);

    assertThat(Instances.bound(instance)).isEqualTo(1_005);
    assertThat(Instances.run(instance, GangPolicy.FIFO, 1).makespan()).isEqualTo(5_005);
    assertThat(Instances.run(instance, GangPolicy.BACKFILL, 1).makespan()).isEqualTo(1_005);
    assertThat(Instances.run(instance, GangPolicy.SPIN_PORTFOLIO, 1).makespan()).isEqualTo(1_005);
  }
}
