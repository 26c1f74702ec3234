package dev.edgewise.algorithms.ondisc.offline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.RandomInstances;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExactOptimumTest {
  @Property(seed = "1", tries = 100)
  void matchesASearchOverEveryAssignmentAndEveryTick(@ForAll long seed, @ForAll boolean cloud) {
    Instance instance = new RandomInstances(2, cloud, 4, 3, 2).draw(seed, 5);
    assertThat(ExactOptimum.of(instance)).hasValue(bestAssignment(instance, List.of()));
  }

  @ParameterizedTest
  @CsvSource({"2,false,20,0,4", "3,true,20,5,4", "3,true,100,5,5", "2,true,10,10,1"})
  void onDiscAveragesWithinSixPercentOnTenJobs(
      int edges, boolean cloud, int maxWork, int maxDelay, int maxGap) {
    RandomInstances shape = new RandomInstances(edges, cloud, maxWork, maxDelay, maxGap);
    double mean =
        LongStream.range(0, 500)
            .mapToObj(seed -> shape.draw(seed, 10))
            .mapToDouble(
                instance ->
                    (double)
                            Simulation.run(instance, Simulation.Settings.plain(Policy.ONDISC))
                                .cost()
                        / (double) ExactOptimum.of(instance).orElseThrow())
            .average()
            .orElseThrow();
    System.out.printf(Locale.ROOT, "OnDisc over the optimum, %s: %.3f%n", shape, mean);
    assertThat(mean).isStrictlyBetween(1.0, 1.06);
  }

  @Test
  void declinesWhatItCannotSolve() {
    assertThat(ExactOptimum.of(new RandomInstances(1, false, 5, 0, 1).draw(1, 17))).isEmpty();
    assertThat(ExactOptimum.of(new RandomInstances(100, false, 5, 0, 1).draw(1, 16))).isEmpty();
  }

  private static long bestAssignment(Instance instance, List<Integer> chosen) {
    List<Job> jobs = instance.jobs();
    IntStream servers = IntStream.range(0, instance.servers().size());
    if (chosen.size() < jobs.size()) {
      return servers
          .filter(jobs.get(chosen.size())::runsOn)
          .mapToLong(
              server ->
                  bestAssignment(
                      instance, Stream.concat(chosen.stream(), Stream.of(server)).toList()))
          .min()
          .orElseThrow();
    }
    return servers
        .mapToLong(
            server -> {
              List<Job> here =
                  IntStream.range(0, jobs.size())
                      .filter(job -> chosen.get(job) == server)
                      .mapToObj(jobs::get)
                      .toList();
              List<Long> left = here.stream().map(job -> job.processing().on(server)).toList();
              return instance.servers().get(server).queue()
                  ? bestTicks(here, server, new State(0, left), new HashMap<>())
                  : here.stream().mapToLong(job -> job.weight() * job.soloTime(server)).sum();
            })
        .sum();
  }

  private record State(long tick, List<Long> left) {}

  private static long bestTicks(List<Job> jobs, int server, State state, Map<State, Long> known) {
    if (state.left().stream().allMatch(work -> work == 0)) {
      return 0;
    }
    if (known.containsKey(state)) {
      return known.get(state);
    }
    long next = state.tick() + 1;
    long best = Long.MAX_VALUE;
    for (int index = 0; index < jobs.size(); index++) {
      Job job = jobs.get(index);
      if (state.left().get(index) > 0 && job.arrival(server) <= state.tick()) {
        List<Long> left = new ArrayList<>(state.left());
        left.set(index, left.get(index) - 1);
        long cost =
            left.get(index) == 0
                ? job.weight() * (next + job.download().on(server) - job.release())
                : 0;
        best = Math.min(best, cost + bestTicks(jobs, server, new State(next, left), known));
      }
    }
    if (best == Long.MAX_VALUE) {
      best = bestTicks(jobs, server, new State(next, state.left()), known);
    }
    known.put(state, best);
    return best;
  }
}
