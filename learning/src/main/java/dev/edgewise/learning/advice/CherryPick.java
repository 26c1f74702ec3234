package dev.edgewise.learning.advice;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.apache.commons.math3.random.HaltonSequenceGenerator;
import org.apache.commons.math3.util.MathArrays;

/** Bayesian optimization of the score's logarithm (Alipourfard and others, NSDI 2017). */
final class CherryPick extends WorkloadSearch {
  private static final int SPREAD_TRIALS = 3;
  private static final int LEAST_TRIALS = 6;

  /** The paper stops at 10%, which with this kernel is nearly always at the sixth trial. */
  private static final double WORTHWHILE_GAIN = 0.01;

  /** Fitting takes cubic time, so only so many of the latest configurations are modelled. */
  private static final int MAX_MODELLED = 200;

  private record Candidate(Configuration configuration, double worth) {}

  private final Features features;
  private final double[] shift;

  CherryPick(Question question, long seed) {
    super(question);
    features = new Features(candidates);
    shift = Seeds.random(seed, 0).doubles(features.dimensions()).toArray();
  }

  @Override
  public Step next(List<Run> runs) {
    Map<Configuration, Run> tried = tried(runs);
    List<Configuration> untried = untried(tried);
    if (untried.isEmpty()) {
      return ALL_TRIED;
    }
    OptionalDouble worst =
        tried.values().stream().filter(Run::completed).mapToDouble(this::logScore).max();
    if (tried.size() < SPREAD_TRIALS || worst.isEmpty()) {
      return attempt(
          spread(tried.size() + 1, untried), "the first trials are spread over the choices");
    }
    GaussianProcess model = fit(tried.values(), worst.getAsDouble());
    Optional<Run> best = goal.best(tried.values());
    Candidate top =
        untried.stream()
            .map(each -> new Candidate(each, worth(each, model.at(features.of(each)), best)))
            .max(Comparator.comparingDouble(Candidate::worth))
            .orElseThrow();
    String percent = String.format(Locale.ROOT, "%.1f%%", 100 * top.worth());
    if (best.isEmpty()) {
      return attempt(
          top.configuration(), "it is the likeliest to meet the deadline, at " + percent);
    }
    return tried.size() >= LEAST_TRIALS && top.worth() < WORTHWHILE_GAIN
        ? new Step.Stop("no untried configuration has an expected improvement of 1%")
        : attempt(top.configuration(), "it has the highest expected improvement, " + percent);
  }

  /** Returns the untried configuration nearest to a point of the shifted Halton sequence. */
  private Configuration spread(int index, List<Configuration> untried) {
    double[] point = new HaltonSequenceGenerator(shift.length).skipTo(index);
    Arrays.setAll(point, i -> (point[i] + shift[i]) % 1);
    return Collections.min(
        untried, Comparator.comparingDouble(each -> MathArrays.distance(point, features.of(each))));
  }

  // A failure counts as at least twice the worst success, which steers the search away from it.
  private GaussianProcess fit(Collection<Run> tried, double worst) {
    List<Run> latest = tried.stream().skip(Math.max(0, tried.size() - MAX_MODELLED)).toList();
    return GaussianProcess.fit(
        latest.stream().map(run -> features.of(run.configuration())).toList(),
        latest.stream()
            .mapToDouble(
                run ->
                    run.completed() ? logScore(run) : Math.max(logScore(run), worst + Math.log(2)))
            .toArray());
  }

  private double worth(Configuration candidate, GaussianProcess.Belief belief, Optional<Run> best) {
    double inTime =
        belief.chanceBelow(Math.log(goal.objective().score(candidate, goal.deadlineSeconds())));
    return inTime * best.map(run -> belief.expectedImprovement(logScore(run))).orElse(1.0);
  }

  private double logScore(Run run) {
    return Math.log(goal.score(run));
  }
}
