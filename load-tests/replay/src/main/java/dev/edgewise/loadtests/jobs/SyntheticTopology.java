package dev.edgewise.loadtests.jobs;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.tables.input.BadInputException;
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
 * An invented fleet for a trace that has none: edge servers on a ring, and perhaps one cloud.
 *
 * @param servers the number of edge servers
 * @param slots of each edge server
 * @param processors whether a job holds slots by its processor count, instead of one
 * @param load the share of all the slots' capacity that the jobs ask for, from first arrival to
 *     last
 * @param seed fixes the servers' speeds and the jobs' weights and origins
 */
public record SyntheticTopology(
    int servers, int slots, boolean cloud, boolean processors, double load, long seed) {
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
    Choices.within("--slots", slots, 1, Server.MAX_SLOTS);
    Choices.within("--load", load, MIN_LOAD, MAX_LOAD);
  }

  /** Servers of one slot, and a cloud. */
  public SyntheticTopology(int servers, double load, long seed) {
    this(servers, 1, true, false, load, seed);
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
    List<Job.Description> descriptions = describe(trace, tick);

    long work =
        IntStream.range(0, sizes.length)
            .mapToLong(job -> sizes[job] * descriptions.get(job).cpus())
            .sum();
    double span = (double) work / (load * slots * Arrays.stream(speeds).sum());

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
      long release = Math.round(elapsed * span);
      Job.Description description = descriptions.get(jobs.size());
      jobs.add(new Job(job.id(), release, weight, processing, delays, delays, description));
    }
    return new Instance(fleet(speeds), jobs);
  }

  private List<Job.Description> describe(JobTrace trace, double tick) {
    long widest = trace.jobs().stream().mapToLong(TraceJob::processors).max().orElseThrow();
    if (processors && widest == 0) {
      throw new BadInputException(
          "--processors needs processor counts, and this trace has none; swf and sacct can hold them");
    }
    List<Job.Description> descriptions = new ArrayList<>();
    for (TraceJob job : trace.jobs()) {
      long requested =
          job.requestedSeconds() == 0
              ? 0
              : Math.min(Ticks.MAX, wholeTicks(job.requestedSeconds() / tick));
      descriptions.add(
          new Job.Description(
              Job.Description.NONE.tenant(), job.kind(), cpus(job, widest), requested));
    }
    return descriptions;
  }

  /** If the widest job does not fit a server, all counts shrink in proportion until it does. */
  private int cpus(TraceJob job, long widest) {
    if (!processors) {
      return 1;
    }
    double scaled = (double) job.processors() * slots / (double) Math.max(widest, slots);
    return Math.max(1, Math.min(slots, (int) Math.ceil(scaled)));
  }

  private int places() {
    return cloud ? servers + 1 : servers;
  }

  private List<Server> fleet(double[] speeds) {
    Stream<Server> edges =
        IntStream.range(0, servers)
            .mapToObj(index -> new Server("edge-" + index, true, slots, speeds[index]));
    return Stream.concat(edges, Stream.of(new Server("cloud", false))).limit(places()).toList();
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
        places(), server -> server == servers ? size : wholeTicks((double) size / speeds[server]));
  }

  private Ticks delaysFrom(int origin) {
    return Ticks.of(
        places(), server -> server == servers ? CLOUD_DELAY : ringDelay(Math.abs(server - origin)));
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
