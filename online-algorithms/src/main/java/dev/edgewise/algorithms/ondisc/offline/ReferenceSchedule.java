package dev.edgewise.algorithms.ondisc.offline;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.simulation.Piece;
import dev.edgewise.algorithms.ondisc.simulation.Simulation;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** OnDisc's schedule, which shows the price search where time is scarce. */
final class ReferenceSchedule {
  private record Stretch(long start, long end) {}

  private final Instance instance;
  private final int[] servers;
  private final long[] ends;
  private final long cost;

  ReferenceSchedule(Instance instance, IntConsumer progress) {
    int[] servers = new int[instance.jobs().size()];
    long[] ends = new long[servers.length];
    Consumer<Piece> keepLast =
        piece -> {
          servers[piece.job()] = piece.server();
          ends[piece.job()] = piece.end();
        };
    this.cost =
        Simulation.run(instance, Simulation.Settings.plain(Policy.ONDISC), keepLast, progress)
            .cost();
    this.instance = instance;
    this.servers = servers;
    this.ends = ends;
  }

  long cost() {
    return cost;
  }

  int serverOf(int job) {
    return servers[job];
  }

  /**
   * Cuts a server's time wherever a job could arrive, could end, or did end. Periods are then short
   * where jobs are many or small, and an idle gap of any length is one period.
   *
   * @param maxPeriods cuts are thinned evenly to stay below this many
   * @param maxVisits and so that the periods within all jobs' lifetimes add up to about this many
   */
  Timeline timeline(int server, long maxPeriods, long maxVisits) {
    if (!instance.servers().get(server).queue()) {
      return new Timeline(new long[] {0}, 1);
    }
    Timeline finest = new Timeline(cuts(server), instance.servers().get(server).slots());
    long visits = 0;
    for (int index = 0; index < ends.length; index++) {
      Job job = instance.jobs().get(index);
      if (job.runsOn(server) && job.arrival(server) < ends[index]) {
        visits += finest.periodAt(ends[index]) - finest.periodAt(job.arrival(server));
      }
    }
    int last = finest.pricedPeriods();
    long stride = 1 + Math.max(last / maxPeriods, visits / maxVisits);
    return new Timeline(
        IntStream.rangeClosed(0, last)
            .filter(cut -> cut % stride == 0 || cut == 1 || cut == last)
            .mapToLong(cut -> finest.starts[cut])
            .toArray(),
        finest.capacity);
  }

  /**
   * For each period, the weight of the jobs that would end later if the server lost a tick there.
   * That is what the tick is worth to this schedule, and so a first guess at the price of all its
   * slots together.
   */
  double[] weightAtStake(int server, Timeline timeline) {
    List<Integer> byEnd =
        IntStream.range(0, ends.length)
            .filter(job -> servers[job] == server)
            .boxed()
            .sorted(Comparator.comparingLong(job -> ends[job]))
            .toList();
    double[] atStake = new double[timeline.starts.length];
    long[] changes = new long[timeline.starts.length];
    Deque<Stretch> stretches = new ArrayDeque<>();
    for (int index : byEnd) {
      Job job = instance.jobs().get(index);
      // A lost tick also delays this job if it delays any job that this one waited for.
      long start = job.arrival(server);
      while (!stretches.isEmpty() && stretches.element().end() > start) {
        start = Math.min(start, stretches.pop().start());
      }
      stretches.push(new Stretch(start, ends[index]));
      int first = timeline.periodAt(start);
      int last = timeline.periodAt(ends[index]);
      changes[first] += job.weight();
      changes[last] -= job.weight();
      atStake[first] -= (double) job.weight() * timeline.shareBefore(first, start);
      atStake[last] += (double) job.weight() * timeline.shareBefore(last, ends[index]);
    }
    long weight = 0;
    for (int period = 0; period < timeline.pricedPeriods(); period++) {
      weight += changes[period];
      atStake[period] = Math.max(0, atStake[period] + (double) weight) / timeline.capacity;
    }
    return atStake;
  }

  private long[] cuts(int server) {
    LongStream.Builder cuts = LongStream.builder().add(0);
    for (int index = 0; index < ends.length; index++) {
      Job job = instance.jobs().get(index);
      if (job.runsOn(server)) {
        cuts.add(job.arrival(server)).add(job.arrival(server) + job.processing().on(server));
      }
      if (servers[index] == server) {
        cuts.add(ends[index]);
      }
    }
    return cuts.build().sorted().distinct().toArray();
  }
}
