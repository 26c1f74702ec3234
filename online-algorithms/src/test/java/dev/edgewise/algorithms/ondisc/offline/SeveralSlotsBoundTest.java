package dev.edgewise.algorithms.ondisc.offline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.RandomInstances;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SeveralSlotsBoundTest {
  @Test
  void boundIsBelowTheBruteForceOptimumAndNearIt() {
    long bounds = 0;
    long optima = 0;
    long alone = 0;
    for (long seed = 0; seed < 150; seed++) {
      RandomInstances shape = new RandomInstances(1 + (int) (seed % 2), seed % 5 == 0, 4, 1, 1);
      Instance instance = RandomInstances.withSlots(shape.draw(seed, 5), 3, seed);
      long optimum = bestAssignment(instance, new ArrayList<>());
      long bound = bound(instance);

      assertThat(bound).as("seed %d", seed).isLessThanOrEqualTo(optimum);
      long seedShown = seed;
      ExactOptimum.of(instance)
          .ifPresent(claimed -> assertThat(claimed).as("seed %d", seedShown).isEqualTo(optimum));
      bounds += bound;
      optima += optimum;
      alone += CertificateChecker.lowerBound(instance, new Certificate(1, List.of()), jobs -> {});
    }
    assertThat((double) optima / alone).as("over the solo bound").isGreaterThan(1.15);
    assertThat((double) optima / bounds).isLessThan(1.04);
  }

  @Property(seed = "1", tries = 60)
  void noPolicyBeatsTheBound(@ForAll long seed) {
    Instance instance = RandomInstances.withSlots(RandomInstances.anySmall(seed, 40), 4, seed);
    long bound = bound(instance);

    for (Policy policy : Policy.values()) {
      assertThat(Simulation.run(instance, Simulation.Settings.plain(policy)).cost())
          .as(policy.label())
          .isGreaterThanOrEqualTo(bound);
    }
  }

  @Test
  void oneJobCannotUseTwoSlotsAndNoOptimumIsClaimed() {
    List<Job> jobs =
        IntStream.range(0, 3)
            .mapToObj(job -> new Job("j" + job, 0, 1, Ticks.of(10), Ticks.zero(1), Ticks.zero(1)))
            .toList();
    Instance instance = new Instance(List.of(new Server("a", true, 2, 1)), jobs);

    assertThat(bound(instance)).isEqualTo(10 + 10 + 20);
    assertThat(ExactOptimum.of(instance)).isEmpty();
  }

  private static long bound(Instance instance) {
    return CertificateChecker.lowerBound(
        instance, PriceSearch.certify(instance, percent -> {}), jobs -> {});
  }

  /** Tries every server for each job after those that have one. */
  private static long bestAssignment(Instance instance, List<Integer> chosen) {
    int servers = instance.servers().size();
    if (chosen.size() == instance.jobs().size()) {
      return IntStream.range(0, servers)
          .mapToLong(server -> new OneServer(instance, server).best(chosen))
          .sum();
    }
    long best = Long.MAX_VALUE;
    for (int server = 0; server < servers; server++) {
      if (instance.jobs().get(chosen.size()).runsOn(server)) {
        chosen.add(server);
        best = Math.min(best, bestAssignment(instance, chosen));
        chosen.remove(chosen.size() - 1);
      }
    }
    return best;
  }

  /** Tries every set of jobs that fits, in every tick. */
  private static final class OneServer {
    private record State(long now, List<Long> left) {}

    private final Map<State, Long> known = new HashMap<>();
    private final List<Job> jobs;
    private final int server;
    private final int slots;

    OneServer(Instance instance, int server) {
      Server place = instance.servers().get(server);
      this.jobs = instance.jobs();
      this.server = server;
      this.slots = place.queue() ? place.slots() : Integer.MAX_VALUE;
    }

    long best(List<Integer> chosen) {
      return best(
          0,
          IntStream.range(0, jobs.size())
              .mapToObj(
                  job -> chosen.get(job) == server ? jobs.get(job).processing().on(server) : 0)
              .toList());
    }

    private long best(long now, List<Long> left) {
      Long seen = known.get(new State(now, left));
      if (seen != null || left.stream().allMatch(work -> work == 0)) {
        return seen == null ? 0 : seen;
      }
      int ready = 0;
      for (int job = 0; job < jobs.size(); job++) {
        ready |= left.get(job) > 0 && jobs.get(job).arrival(server) <= now ? 1 << job : 0;
      }
      long best = ready == 0 ? best(now + 1, left) : Long.MAX_VALUE;
      for (int set = ready; set > 0; set = (set - 1) & ready) {
        best = Math.min(best, afterRunning(set, now, left));
      }
      known.put(new State(now, left), best);
      return best;
    }

    private long afterRunning(int set, long now, List<Long> left) {
      List<Long> next = new ArrayList<>(left);
      long cost = 0;
      int cpus = 0;
      for (int index = 0; index < jobs.size(); index++) {
        if ((set >> index & 1) == 1) {
          Job job = jobs.get(index);
          cpus += job.description().cpus();
          next.set(index, left.get(index) - 1);
          long response = now + 1 + job.download().on(server) - job.release();
          cost += next.get(index) == 0 ? job.weight() * response : 0;
        }
      }
      return cpus > slots ? Long.MAX_VALUE : cost + best(now + 1, next);
    }
  }
}
