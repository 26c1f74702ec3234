package dev.edgewise.algorithms.ondisc.offline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.RandomInstances;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.algorithms.ondisc.offline.Certificate.Span;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class LowerBoundTest {
  @Property(seed = "1", tries = 300)
  void boundIsBelowTheOptimumWhichIsBelowEveryPolicy(@ForAll long seed) {
    Instance instance = RandomInstances.anySmall(seed, 9);
    long optimum = ExactOptimum.of(instance).orElseThrow();

    assertThat(bound(instance)).isBetween(check(instance, new Certificate(1, List.of())), optimum);
    for (Policy policy : Policy.values()) {
      assertThat(Simulation.run(instance, Simulation.Settings.plain(policy)).cost())
          .isGreaterThanOrEqualTo(optimum);
    }
  }

  @Property(seed = "1")
  void checkerAgreesWithPricingEveryTickAndEveryEnd(@ForAll long seed) {
    Instance narrow = new RandomInstances(2, false, 12, 4, 5).draw(seed, 12);
    Instance instance = seed % 2 == 0 ? narrow : RandomInstances.withSlots(narrow, 3, seed);
    Random random = new Random(seed);
    long[][] prices = new long[2][120];
    List<Span> spans = new ArrayList<>();
    long expected = 0;
    for (int server = 0; server < 2; server++) {
      for (int start = random.nextInt(5); start < 40; start += random.nextInt(3)) {
        Span span = new Span(server, start, start + random.nextInt(1, 6), random.nextInt(20));
        spans.add(span);
        Arrays.fill(prices[server], start, (int) span.end(), span.price());
        start = (int) span.end();
      }
      expected -= instance.servers().get(server).slots() * Arrays.stream(prices[server]).sum();
    }
    for (Job job : instance.jobs()) {
      long least = Long.MAX_VALUE;
      for (int server = 0; server < 2; server++) {
        int arrival = (int) job.arrival(server);
        int work = (int) job.processing().on(server);
        for (int end = arrival + work; work > 0 && end <= prices[server].length; end++) {
          long bill =
              job.description().cpus()
                  * Arrays.stream(prices[server], arrival, end).sorted().limit(work).sum();
          least =
              Math.min(
                  least, job.weight() * (end + job.download().on(server) - job.release()) + bill);
        }
      }
      expected += least;
    }
    assertThat(check(instance, new Certificate(1, spans))).isEqualTo(Math.max(0, expected));
  }

  @Test
  void staysTightAcrossSixOrdersOfSizeAndDaysOfIdleTime() {
    Random random = new Random(1);
    List<Job> jobs = new ArrayList<>();
    for (int index = 0; index < 400; index++) {
      long size = Math.round(Math.pow(10, 6 * random.nextDouble()));
      long release = index / 100 * Duration.ofDays(3).toMillis() + random.nextInt(200_000);
      jobs.add(
          new Job(
              "j" + index,
              release,
              random.nextInt(1, 11),
              Ticks.of(size, size),
              Ticks.of(0, 3),
              Ticks.zero(2)));
    }
    Instance instance = new Instance(RandomInstances.edgeServers(2), jobs);
    double cost =
        (double) Simulation.run(instance, Simulation.Settings.plain(Policy.ONDISC)).cost();

    assertThat(cost / check(instance, new Certificate(1, List.of())))
        .as("over the solo bound")
        .isGreaterThan(2);
    assertThat(cost / bound(instance)).isBetween(1.0, 1.1);
  }

  @Test
  void refusesPricesThatProveNothing() {
    Instance instance = new RandomInstances(1, true, 5, 0, 1).draw(1, 3);
    Certificate overlapping =
        new Certificate(1, List.of(new Span(0, 0, 5, 1), new Span(0, 4, 6, 1)));

    assertThatThrownBy(() -> check(instance, overlapping)).hasMessageContaining("overlap");
    assertThatThrownBy(() -> check(instance, new Certificate(1, List.of(new Span(1, 0, 5, 1)))))
        .hasMessageContaining("not an edge server");
    assertThatThrownBy(() -> new Span(0, 0, 5, -1)).hasMessageContaining("negative");
  }

  private static long bound(Instance instance) {
    return check(instance, PriceSearch.certify(instance, percent -> {}));
  }

  private static long check(Instance instance, Certificate certificate) {
    return CertificateChecker.lowerBound(instance, certificate, jobs -> {});
  }
}
