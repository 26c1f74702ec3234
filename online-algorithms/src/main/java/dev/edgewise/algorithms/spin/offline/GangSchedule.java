package dev.edgewise.algorithms.spin.offline;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.spin.Decision;
import dev.edgewise.algorithms.spin.Gang;
import dev.edgewise.algorithms.spin.GangScheduler;
import dev.edgewise.algorithms.spin.GangSettings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;

/** Where and when each job ran, in order of start. */
public record GangSchedule(List<Run> runs) {
  public record Run(GangJob job, int placement, long start) {
    public long end() {
      return start + job.actual(placement);
    }
  }

  /** Hosts a scheduler until every job has run. {@code progress} hears how many have started. */
  public static GangSchedule simulate(
      GangInstance instance, GangSettings settings, long seed, IntConsumer progress) {
    GangScheduler scheduler =
        new GangScheduler(instance.devices(), settings, new SplittableRandom(seed));
    Queue<GangJob> coming = new ArrayDeque<>(instance.jobs());
    Map<String, GangJob> waiting = new HashMap<>();
    Queue<Run> running = new PriorityQueue<>(Comparator.comparingLong(Run::end));
    List<Run> runs = new ArrayList<>();
    long askAgainAt = Long.MAX_VALUE;
    while (runs.size() < instance.jobs().size()) {
      long now =
          Math.min(
              askAgainAt,
              Math.min(
                  coming.isEmpty() ? Long.MAX_VALUE : coming.element().release(),
                  running.isEmpty() ? Long.MAX_VALUE : running.element().end()));
      if (now == Long.MAX_VALUE) {
        throw new IllegalStateException(settings.policy().label() + " left gangs waiting for ever");
      }
      while (!running.isEmpty() && running.element().end() == now) {
        scheduler.remove(running.remove().job().id());
      }
      while (!coming.isEmpty() && coming.element().release() == now) {
        GangJob job = coming.remove();
        waiting.put(job.id(), job);
        scheduler.arrive(Gang.listed(job.id(), job.sets(), job.estimates()), now);
      }
      Decision decision = scheduler.decide(now);
      for (Decision.Start start : decision.starts()) {
        Run run =
            new Run(requireNonNull(waiting.remove(start.id())), start.placement().number(), now);
        running.add(run);
        runs.add(run);
      }
      askAgainAt = decision.askAgainAt().orElse(Long.MAX_VALUE);
      progress.accept(runs.size());
    }
    return new GangSchedule(List.copyOf(runs));
  }

  /** The last end, counted from time 0. */
  public long makespan() {
    return runs.stream().mapToLong(Run::end).max().orElseThrow();
  }
}
