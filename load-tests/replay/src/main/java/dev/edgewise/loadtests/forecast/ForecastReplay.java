package dev.edgewise.loadtests.forecast;

import dev.edgewise.learning.forecast.Ensemble;
import dev.edgewise.learning.forecast.Member;
import dev.edgewise.loadtests.series.Series;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.Choices;
import dev.edgewise.tables.input.Progress;
import dev.edgewise.tables.output.CsvOutput;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Forecasts each sample but the first from those before it, one series at a time. */
public final class ForecastReplay {
  public static final List<String> DEFAULT_POLICIES =
      List.of("ensemble", "last", "mean", "tendency");

  private static final MathContext DIGITS = new MathContext(6);

  /** The members, and then the ensemble. */
  private static final List<String> POLICIES =
      Stream.concat(Stream.of(Member.values()).map(Member::label), Stream.of("ensemble")).toList();

  private static final int MEMBERS = POLICIES.size() - 1;

  private interface Step {
    /** The forecasts are in the order of {@link #POLICIES}. */
    void scored(int index, double[] forecasts, double sample);
  }

  private final List<Series> all;
  private final int[] used;

  /** The series are taken to start together, and the limit keeps the earliest samples. */
  public ForecastReplay(List<Series> all, int limit) {
    this.all = all;
    this.used = new int[all.size()];
    Queue<Integer> turns = new ArrayDeque<>(IntStream.range(0, all.size()).boxed().toList());
    for (int left = limit; left > 0 && !turns.isEmpty(); left--) {
      int next = turns.remove();
      if (++used[next] < all.get(next).size()) {
        turns.add(next);
      }
    }
    if (IntStream.of(used).allMatch(samples -> samples < 2)) {
      throw new BadInputException(
          "no series has two samples"
              + (turns.isEmpty() ? "" : " within --limit")
              + ", so there is nothing to forecast");
    }
  }

  /** Returns the name as results spell it. */
  public static String policyNamed(String name) {
    return Choices.named("policy", name, POLICIES, policy -> policy);
  }

  public ForecastResult compare(List<String> policies, Progress progress) {
    double[] pooled = new double[POLICIES.size()];
    double ofEachBest = 0;
    for (int series = 0; series < all.size(); series++) {
      double[] squares = new double[pooled.length];
      String stage = "forecasting series " + (series + 1);
      int samples = used[series];
      run(
          series,
          (index, forecasts, sample) -> {
            for (int policy = 0; policy < squares.length; policy++) {
              squares[policy] += Math.pow(sample - forecasts[policy], 2);
            }
            progress.report(stage, index, samples);
          });
      Arrays.setAll(pooled, policy -> pooled[policy] + squares[policy]);
      ofEachBest += squares[bestMember(squares)];
    }
    int best = bestMember(pooled);
    return new ForecastResult(
        IntStream.of(used).sum(),
        all.stream().mapToLong(Series::skipped).sum(),
        (int) IntStream.of(used).filter(samples -> samples > 0).count(),
        null,
        null,
        policies.stream()
            .map(name -> new ForecastResult.Line(name, error(pooled[POLICIES.indexOf(name)]), null))
            .toList(),
        POLICIES.get(best),
        error(pooled[best]),
        error(ofEachBest));
  }

  /** Writes each forecast of one policy beside the sample that followed. */
  public void writeForecasts(String policy, Writer out) throws IOException {
    int column = POLICIES.indexOf(policy);
    try (CsvOutput csv = new CsvOutput(out, "series", "sample", "forecast", "actual")) {
      for (int series = 0; series < all.size(); series++) {
        String name = all.get(series).name();
        run(series, (index, forecasts, sample) -> csv.row(name, index, forecasts[column], sample));
      }
    }
  }

  private void run(int series, Step step) {
    Ensemble ensemble = new Ensemble();
    for (int index = 0; index < used[series]; index++) {
      double sample = all.get(series).at(index);
      if (index > 0) {
        double[] forecasts = Arrays.copyOf(ensemble.forecasts(), POLICIES.size());
        forecasts[MEMBERS] = ensemble.predict().mean();
        step.scored(index, forecasts, sample);
      }
      ensemble.observe(sample);
    }
  }

  private static int bestMember(double[] squares) {
    return IntStream.range(0, MEMBERS)
        .boxed()
        .min(Comparator.comparingDouble(member -> squares[member]))
        .orElseThrow();
  }

  private BigDecimal error(double squares) {
    int forecasts = IntStream.of(used).map(samples -> Math.max(0, samples - 1)).sum();
    return BigDecimal.valueOf(Math.sqrt(squares / forecasts)).round(DIGITS);
  }
}
