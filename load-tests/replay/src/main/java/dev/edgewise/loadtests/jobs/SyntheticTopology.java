package dev.edgewise.loadtests.jobs;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.tables.input.Choices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An invented fleet for a trace that has none: edge servers on a ring, and one cloud.
 *
 * @param servers the number of edge servers
 * @param load the share of their capacity that the jobs ask for, from first arrival to last
 * @param seed fixes the servers' speeds and the jobs' weights and origins
 */
public record SyntheticTopology(int servers, double load, long seed) {
  public static final int DEFAULT_SERVERS = 8;
  public static final double DEFAULT_LOAD = 0.8;

  static final int MAX_SERVERS = 1000;

  private static final double MIN_LOAD = 0.001;
  private static final int MAX_LOAD = 1000;
  private static final int TICKS_PER_MEAN_JOB = 30;
  private static final double SLOWEST = 0.7;
  private static final double FASTEST = 1.4;
  private static final int NEIGHBOUR_DELAY = 2;
  private static final int FARTHEST_DELAY = 5;
  private static final int CLOUD_DELAY = 30;
  private static final int MAX_WEIGHT = 10;

  public SyntheticTopology {
    Choices.within("--servers", servers, 1, MAX_SERVERS);
    Choices.within("--load", load, MIN_LOAD, MAX_LOAD);
  }

  /** The length of a tick in the trace's own time. */
  static double tickSeconds(JobTrace trace) {
    return trace.jobs().stream().mapToDouble(TraceJob::runSeconds).average().orElseThrow()
        / TICKS_PER_MEAN_JOB;
  }

  /** Places the trace's jobs on this fleet, keeping their relative sizes and arrival times. */
  public Instance place(JobTrace trace) {
    SplittableRandom random = new SplittableRandom(seed);
    double[] speeds = random.doubles(servers, SLOWEST, FASTEST).toArray();
    double tick = tickSeconds(trace);
    long[] sizes =
        trace.jobs().stream().mapToLong(job -> wholeTicks(job.runSeconds() / tick)).toArray();

    double span = (double) Arrays.stream(sizes).sum() / (load * Arrays.stream(speeds).sum());

    double[] zipf = cumulativeZipf();
    List<Ticks> delaysByOrigin = IntStream.range(0, servers).mapToObj(this::delaysFrom).toList();
    Map<Long, Ticks> processingBySize = new HashMap<>();
    List<Job> jobs = new ArrayList<>(sizes.length);
    for (TraceJob job : trace.jobs()) {
      double elapsed = trace.shareOfSpan(jobs.size(), sizes.length);
      long weight = random.nextLong(1, MAX_WEIGHT + 1);
      int found = Arrays.binarySearch(zipf, random.nextDouble(zipf[servers - 1]));
      Ticks delays = delaysByOrigin.get(found >= 0 ? found : -found - 1);
      Ticks processing =
          processingBySize.computeIfAbsent(sizes[jobs.size()], size -> processing(size, speeds));
      jobs.add(new Job(job.id(), Math.round(elapsed * span), weight, processing, delays, delays));
    }
    return new Instance(fleet(), jobs);
  }

  private List<Server> fleet() {
    Stream<Server> edges =
        IntStream.range(0, servers).mapToObj(index -> new Server("edge-" + index, true));
    return Stream.concat(edges, Stream.of(new Server("cloud", false))).toList();
  }

  private double[] cumulativeZipf() {
    double[] cumulative = new double[servers];
    double sum = 0;
    for (int rank = 1; rank <= servers; rank++) {
      sum += 1.0 / rank;
      cumulative[rank - 1] = sum;
    }
    return cumulative;
  }

  private Ticks processing(long size, double[] speeds) {
    return Ticks.of(
        servers + 1,
        server -> server == servers ? size : wholeTicks((double) size / speeds[server]));
  }

  private Ticks delaysFrom(int origin) {
    return Ticks.of(
        servers + 1,
        server -> server == servers ? CLOUD_DELAY : ringDelay(Math.abs(server - origin)));
  }

  private long ringDelay(int offset) {
    int hops = Math.min(offset, servers - offset);
    if (hops == 0) {
      return 0;
    }
    double beyondNeighbour = (hops - 1.0) / Math.max(1, servers / 2 - 1);
    return NEIGHBOUR_DELAY + Math.round(beyondNeighbour * (FARTHEST_DELAY - NEIGHBOUR_DELAY));
  }

  private static long wholeTicks(double ticks) {
    return Math.max(1, Math.round(ticks));
  }
}
