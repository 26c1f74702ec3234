package dev.edgewise.loadtests.demo;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import dev.edgewise.algorithms.ondisc.model.Ticks;
import dev.edgewise.algorithms.ondisc.simulation.SizeKnowledge;
import dev.edgewise.loadtests.jobs.JobTrace;
import dev.edgewise.loadtests.jobs.TraceJob;
import dev.edgewise.tables.input.Choices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the demo submits, when and where: a trace shrunk or stretched to run in seconds.
 *
 * @param arrivals in order of release
 * @param lengthened how many jobs were raised to the least work
 * @param estimates whether the nodes are told each job's size, or else only its kind
 */
public record DemoPlan(
    List<Arrival> arrivals, Map<String, Long> skipped, long lengthened, boolean estimates) {
  public static final int DEFAULT_JOBS = 150;
  public static final int MAX_JOBS = 10_000;

  /** Even on the fastest node this is a whole tick, the least that an instance can express. */
  static final long LEAST_WORK_MS = 2;

  static final double MEAN_WORK_MS = 80;
  static final double LONGEST_WORK_MS = 3_000;

  private static final double MIN_LOAD = 0.1;
  private static final double MAX_LOAD = 5;
  private static final int MAX_WEIGHT = 10;
  private static final double SIZE_SPREAD = 1.3;

  /** A generated job's kind is its size class, judged with this error in standard deviations. */
  private static final double KIND_ERROR = 0.5;

  /**
   * One job.
   *
   * @param workMs its run time at speed 1
   * @param home the index of the node that it is submitted to
   * @param kind null if its trace has none
   */
  public record Arrival(
      String id, long releaseMs, long workMs, int weight, int home, @Nullable String kind) {}

  /**
   * Returns a trace with Poisson arrivals and log-normal sizes: many short jobs, a few long. As in
   * real traces, a job's kind hints at its size, and the kinds' sizes overlap.
   */
  public static JobTrace generate(int jobs, long seed) {
    Random random = new Random(seed);
    Random errors = new Random(new SplittableRandom(seed).split().nextLong());
    List<TraceJob> trace = new ArrayList<>();
    double now = 0;
    for (int job = 1; job <= jobs; job++) {
      now -= StrictMath.log(1 - random.nextDouble());
      double deviations = random.nextGaussian();
      String kind = "class " + Math.round(deviations + KIND_ERROR * errors.nextGaussian());
      trace.add(new TraceJob("j" + job, now, StrictMath.exp(SIZE_SPREAD * deviations), kind, 0, 0));
    }
    return new JobTrace(trace, Map.of());
  }

  /**
   * Keeps the trace's relative sizes and arrival times, and draws weights and homes from the seed.
   *
   * @param load the share of the site's capacity that the jobs ask for, from first arrival to last
   */
  public static DemoPlan of(JobTrace trace, double load, long seed) {
    Choices.within("--load", load, MIN_LOAD, MAX_LOAD);
    return scaled(trace, MEAN_WORK_MS, load, seed);
  }

  /** Returns the same jobs with no estimates. */
  public DemoPlan withSizesHidden() {
    return new DemoPlan(arrivals, skipped, lengthened, false);
  }

  SizeKnowledge sizes() {
    return estimates ? SizeKnowledge.EXACT : SizeKnowledge.HIDDEN;
  }

  /** Returns many short jobs, which take every path through the nodes before anything is timed. */
  static DemoPlan warmUp() {
    return scaled(generate(300, 0), 8, 0.6, 0);
  }

  /** Returns other jobs of the usual mean size, with no estimates. */
  static DemoPlan rehearsal() {
    return scaled(generate(DEFAULT_JOBS, -1), MEAN_WORK_MS, 0.8, -1).withSizesHidden();
  }

  /** Returns a handful of short jobs. */
  static DemoPlan brief() {
    return scaled(generate(30, 0), 8, 0.6, 0);
  }

  /** Returns equal jobs that arrive within a second, at the homes in turn. */
  static DemoPlan burst(int jobs, long workMs) {
    return new DemoPlan(
        IntStream.range(0, jobs)
            .mapToObj(
                job ->
                    new Arrival(
                        "j" + job,
                        job * 1_000L / jobs,
                        workMs,
                        1,
                        job % DemoSite.NODES.size(),
                        null))
            .toList(),
        Map.of(),
        0,
        true);
  }

  private static DemoPlan scaled(JobTrace trace, double meanWorkMs, double load, long seed) {
    List<TraceJob> jobs = trace.jobs();
    DoubleSummaryStatistics seconds =
        jobs.stream().mapToDouble(TraceJob::runSeconds).summaryStatistics();
    // Capped, or one very long job would keep the demo running long after the rest.
    double msPerSecond =
        Math.min(meanWorkMs / seconds.getAverage(), LONGEST_WORK_MS / seconds.getMax());
    long[] exact =
        jobs.stream().mapToLong(job -> Math.round(job.runSeconds() * msPerSecond)).toArray();
    long[] work = Arrays.stream(exact).map(ms -> Math.max(ms, LEAST_WORK_MS)).toArray();

    double spanMs = (double) Arrays.stream(work).sum() / (load * DemoSite.capacity());

    SplittableRandom random = new SplittableRandom(seed);
    List<Arrival> arrivals = new ArrayList<>();
    for (TraceJob job : jobs) {
      double elapsed = trace.shareOfSpan(arrivals.size(), jobs.size());
      arrivals.add(
          new Arrival(
              job.id(),
              Math.round(elapsed * spanMs),
              work[arrivals.size()],
              random.nextInt(1, MAX_WEIGHT + 1),
              random.nextInt(DemoSite.NODES.size()),
              job.liveKind()));
    }
    return new DemoPlan(
        arrivals,
        trace.skipped(),
        Arrays.stream(exact).filter(ms -> ms < LEAST_WORK_MS).count(),
        true);
  }

  long lastReleaseMs() {
    return arrivals.get(arrivals.size() - 1).releaseMs();
  }

  /**
   * Returns the plan in ticks of a millisecond. No time in it is longer than the live one: run
   * times are rounded down, and the journal, the bus and the client count as free. So whatever the
   * live nodes do is a schedule of this instance, and a bound on it bounds them.
   */
  Instance instance() {
    List<DemoSite.Node> nodes = DemoSite.NODES;
    List<Job> jobs = new ArrayList<>();
    for (Arrival job : arrivals) {
      Ticks processing =
          Ticks.of(nodes.size(), node -> (long) ((double) job.workMs() / nodes.get(node).speed()));
      Ticks delay = Ticks.of(nodes.size(), node -> node == job.home() ? 0 : DemoSite.LINK_DELAY_MS);
      Job.Description said =
          new Job.Description(
              Job.Description.NONE.tenant(), requireNonNullElse(job.kind(), ""), 1, 0);
      jobs.add(new Job(job.id(), job.releaseMs(), job.weight(), processing, delay, delay, said));
    }
    return new Instance(
        nodes.stream().map(node -> new Server(node.name(), true, 1, node.speed())).toList(), jobs);
  }
}
