package dev.edgewise.algorithms.spin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.spin.offline.GangInstance;
import dev.edgewise.algorithms.spin.offline.GangJob;
import dev.edgewise.algorithms.spin.offline.LoadBound;
import dev.edgewise.algorithms.spin.offline.LoadCertificate;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class YardsticksTest {
  @Property(tries = 40, seed = "1")
  void theOptimumIsTheBestOfAllOrdersAndLiesAboveTheBound(@ForAll long seed) {
    GangInstance instance = Instances.random(seed, 4, 5, 150, 0.9);
    long best = bestOfAllOrders(instance.jobs(), new long[instance.devices()]);

    assertThat(Instances.optimum(instance)).isEqualTo(best);
    assertThat(Instances.bound(instance)).isLessThanOrEqualTo(best);
  }

  @Property(tries = 30, seed = "2")
  void aCertificateForOneTickMoreIsRefused(@ForAll long seed) {
    GangInstance instance = Instances.random(seed, 5, 12, 0, 0);
    LoadCertificate found = LoadBound.of(instance, () -> {});

    assertThat(new LoadCertificate(0, found.length() + 1, found.weights()).holdsFor(instance))
        .isFalse();
  }

  @Example
  void aCertificateNeedsTheRightWeightsAndJobs() {
    GangInstance example = Instances.workedExample();

    assertThat(new LoadCertificate(0, 60, List.of(6L, 5L)).holdsFor(example)).isTrue();
    assertThat(new LoadCertificate(0, 60, List.of(1L, 1L)).holdsFor(example)).isFalse();
    assertThat(new LoadCertificate(0, 60, List.of(0L, 0L)).holdsFor(example)).isFalse();
    assertThat(new LoadCertificate(0, 999, List.of(1L, -1L)).holdsFor(example)).isFalse();
    assertThat(new LoadCertificate(1, 60, List.of(6L, 5L)).holdsFor(example)).isFalse();
  }

  @Example
  void aLateBurstSetsTheBound() {
    List<GangJob> jobs =
        IntStream.range(0, 30)
            .mapToObj(
                job ->
                    Instances.exact(
                        "j" + job, Math.min(job, 20) * 100L, List.of(DeviceSet.of(0)), 10))
            .toList();

    assertThat(Instances.bound(new GangInstance(2, jobs))).isEqualTo(2_100);
  }

  private static long bestOfAllOrders(List<GangJob> remaining, long[] freeAt) {
    long best = remaining.isEmpty() ? Arrays.stream(freeAt).max().orElseThrow() : Long.MAX_VALUE;
    for (GangJob job : remaining) {
      List<GangJob> rest =
          remaining.stream().filter(other -> !other.id().equals(job.id())).toList();
      for (int placement = 0; placement < job.sets().size(); placement++) {
        DeviceSet devices = job.sets().get(placement);
        long end = Math.max(job.release(), devices.latest(freeAt)) + job.actual(placement);
        long[] next = freeAt.clone();
        devices.stream().forEach(device -> next[device] = end);
        best = Math.min(best, bestOfAllOrders(rest, next));
      }
    }
    return best;
  }
}
