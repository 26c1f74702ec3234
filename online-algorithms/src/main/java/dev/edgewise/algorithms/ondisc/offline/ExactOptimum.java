package dev.edgewise.algorithms.ondisc.offline;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** The least total weighted response time of a small instance, in O(servers * 3^jobs) time. */
public final class ExactOptimum {
  /*
   * On one server some fixed priority order is optimal, and the job of lowest priority ends when its
   * busy period does. That gives the cost of every subset of jobs on that server. A second table
   * then splits the jobs among the servers, one server at a time. Subsets are bit masks.
   */
  private static final int MAX_JOBS = 16;
  private static final double MAX_STEPS = 1e9;

  /** Twice this still fits a long. */
  private static final long IMPOSSIBLE = Long.MAX_VALUE / 2;

  private ExactOptimum() {}

  /**
   * The optimum at speed 1, or empty if the instance is too large or a server has several slots.
   */
  public static OptionalLong of(Instance instance) {
    int jobs = instance.jobs().size();
    if (jobs > MAX_JOBS || instance.servers().size() * Math.pow(3, jobs) > MAX_STEPS) {
      return OptionalLong.empty();
    }
    // With several slots, no fixed priority order need be optimal.
    if (instance.servers().stream().anyMatch(server -> server.queue() && server.slots() > 1)) {
      return OptionalLong.empty();
    }
    long[] best = subsetCosts(instance, 0);
    for (int server = 1; server < instance.servers().size(); server++) {
      long[] here = subsetCosts(instance, server);
      // Downwards, so that the smaller sets still hold the cost without this server.
      for (int set = best.length - 1; set > 0; set--) {
        long least = best[set];
        for (int part = set; part > 0; part = (part - 1) & set) {
          least = Math.min(least, here[part] + best[set ^ part]);
        }
        best[set] = least;
      }
    }
    long optimum = best[best.length - 1];
    return optimum < IMPOSSIBLE ? OptionalLong.of(optimum) : OptionalLong.empty();
  }

  private static long[] subsetCosts(Instance instance, int server) {
    // Cloud jobs do not meet, so each is a busy period of its own.
    boolean queue = instance.servers().get(server).queue();
    List<Job> jobs = instance.jobs();
    List<Integer> byArrival =
        IntStream.range(0, jobs.size())
            .boxed()
            .sorted(Comparator.comparingLong(job -> jobs.get(job).arrival(server)))
            .toList();
    long[] costs = new long[1 << jobs.size()];
    for (int set = 1; set < costs.length; set++) {
      // Busy periods are independent, so it is enough to pick the last job of the last one.
      int period = 0;
      long end = 0;
      for (int index : byArrival) {
        if ((set >> index & 1) == 1) {
          Job job = jobs.get(index);
          if (!queue || job.arrival(server) >= end) {
            period = 0;
            end = job.arrival(server);
          }
          period |= 1 << index;
          end += job.processing().on(server);
        }
      }
      costs[set] = IMPOSSIBLE;
      for (int index = 0; index < jobs.size(); index++) {
        Job last = jobs.get(index);
        long response = end + last.download().on(server) - last.release();
        if ((period >> index & 1) == 1
            && last.runsOn(server)
            && response < IMPOSSIBLE / last.weight()) {
          costs[set] = Math.min(costs[set], costs[set ^ (1 << index)] + last.weight() * response);
        }
      }
    }
    return costs;
  }
}
