package dev.edgewise.loadtests.colocation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.learning.colocation.ColocationQueue;
import dev.edgewise.learning.colocation.Groups;
import dev.edgewise.learning.colocation.Preferences;
import dev.edgewise.learning.colocation.Rule;
import dev.edgewise.learning.colocation.Usage;
import dev.edgewise.loadtests.report.Chart;
import dev.edgewise.loadtests.report.PolicyComparison;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.output.CsvOutput;
import dev.edgewise.tables.output.Figures;
import dev.edgewise.tables.output.TextTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs each rule on one batch, learning from nothing as it goes. */
public record ColocationReplay(List<Profile> jobs, ColocationCluster cluster, long seed) {
  private static final int MOST_JOBS_SOLVED = 7;
  private static final double MOST_SECONDS_SOLVED = 50_000;
  private static final double MOST_SECONDS = 1e9;

  /**
   * The cost is the makespan in seconds, and {@code maxWait} the most rounds that a job spent in
   * the window.
   */
  public record Policy(String name, BigDecimal cost, BigDecimal ratio, int maxWait)
      implements PolicyComparison.Named {}

  /** The optimum is the best order of starts. */
  public record Result(
      int records,
      int skipped,
      BigDecimal lowerBound,
      @Nullable BigDecimal optimum,
      int waitBound,
      List<Policy> policies)
      implements PolicyComparison<Policy> {
    @Override
    public List<Chart> charts() {
      Chart.Bar bound = new Chart.Bar("Hugo*'s bound", waitBound);
      return List.of(
          bars("Makespan, in seconds", Policy::cost, Chart.best(optimum, lowerBound)),
          bars("Longest wait, in rounds", Policy::maxWait, bound));
    }

    @Override
    public void print(PrintWriter out) {
      out.println(Figures.count(records, "job") + ", under an emulated model of interference.\n");
      String ratio = optimum == null ? "ratio (at most)" : "ratio (exact)";
      TextTable.ofFigures(policies)
          .column("policy", Policy::name)
          .column("makespan, s", row -> row.cost().toPlainString())
          .column(ratio, row -> row.ratio().toPlainString())
          .column("longest wait, rounds", Policy::maxWait)
          .print(out);
      out.println(
          "\n"
              + (optimum == null
                  ? "Lower bound, with no interference: " + lowerBound
                  : "Best order of starts: " + optimum)
              + " s. Hugo* bounds a wait by "
              + waitBound
              + " rounds.");
    }
  }

  public ColocationReplay {
    if (work(jobs) > MOST_SECONDS) {
      throw new BadInputException("the jobs may take 1000000000 s together; use --limit");
    }
  }

  public Result compare(List<Rule> rules) {
    double bound =
        Math.max(
            work(jobs) / (cluster.nodes() * cluster.slots()),
            jobs.stream().mapToDouble(Profile::seconds).max().orElseThrow());
    Double optimum =
        jobs.size() <= MOST_JOBS_SOLVED && work(jobs) <= MOST_SECONDS_SOLVED
            ? bestOrder(List.of())
            : null;
    List<Policy> policies = new ArrayList<>();
    for (Rule rule : rules) {
      Learner learner = new Learner(rule, jobs, seed);
      double makespan = makespan(cluster.run(jobs, learner));
      policies.add(
          new Policy(
              rule.label(),
              rounded(makespan),
              rounded(makespan / requireNonNullElse(optimum, bound)),
              learner.maxWait));
    }
    return new Result(
        jobs.size(),
        0,
        rounded(bound),
        optimum == null ? null : rounded(optimum),
        ColocationQueue.MOST_ROUNDS,
        policies);
  }

  public void writeSchedule(Rule rule, Writer out) throws IOException {
    try (CsvOutput csv = new CsvOutput(out, "job", "name", "node", "start", "end")) {
      for (ColocationCluster.Span span : cluster.run(jobs, new Learner(rule, jobs, seed))) {
        csv.row(
            span.job(),
            jobs.get(span.job()).name(),
            span.node(),
            rounded(span.start()),
            rounded(span.end()));
      }
    }
  }

  private double bestOrder(List<Integer> first) {
    if (first.size() == jobs.size()) {
      Iterator<Integer> order = first.iterator();
      return makespan(cluster.run(jobs, running -> order.next()));
    }
    return IntStream.range(0, jobs.size())
        .filter(job -> !first.contains(job))
        .mapToDouble(job -> bestOrder(Stream.concat(first.stream(), Stream.of(job)).toList()))
        .min()
        .orElseThrow();
  }

  private static double work(List<Profile> jobs) {
    return jobs.stream().mapToDouble(Profile::seconds).sum();
  }

  private static double makespan(List<ColocationCluster.Span> ended) {
    return ended.get(ended.size() - 1).end();
  }

  private static BigDecimal rounded(double value) {
    return BigDecimal.valueOf(value).setScale(3, RoundingMode.HALF_UP);
  }

  private static final class Learner implements ColocationCluster.Scheduler {
    private final ColocationQueue<Integer> queue;
    private final int[] rowOfJob;
    private final Preferences preferences;
    int maxWait;

    Learner(Rule rule, List<Profile> jobs, long seed) {
      queue = new ColocationQueue<>(rule, new SplittableRandom(seed));
      IntStream.range(0, jobs.size()).forEach(queue::add);
      Map<String, Profile> kinds = new LinkedHashMap<>();
      jobs.forEach(job -> kinds.putIfAbsent(job.name(), job));
      Groups groups = new Groups(kinds.values().stream().map(Profile::features).toList());
      Map<String, Integer> rows = new HashMap<>();
      kinds.forEach(
          (name, kind) ->
              rows.put(name, rule == Rule.MARY ? rows.size() : groups.of(kind.features())));
      rowOfJob = jobs.stream().mapToInt(job -> requireNonNull(rows.get(job.name()))).toArray();
      preferences = new Preferences(rule == Rule.MARY ? kinds.size() : groups.count());
    }

    @Override
    public int next(List<Integer> running) {
      ColocationQueue.Pick<Integer> pick = queue.next(running, preferences, job -> rowOfJob[job]);
      maxWait = Math.max(maxWait, pick.rounds());
      return pick.job();
    }

    @Override
    public void read(List<Integer> running, Usage usage) {
      preferences.learn(running.stream().map(job -> rowOfJob[job]).toList(), usage);
    }
  }
}
