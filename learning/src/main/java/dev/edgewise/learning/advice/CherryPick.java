package dev.edgewise.learning.advice;

import dev.edgewise.learning.advice.internal.Constant;
import dev.edgewise.learning.advice.internal.Constants;
import dev.edgewise.learning.advice.internal.GaussianProcess.Belief;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import org.apache.commons.math3.random.HaltonSequenceGenerator;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.util.MathArrays;

/** Bayesian optimization of the score's logarithm (Alipourfard and others, NSDI 2017). */
final class CherryPick extends WorkloadSearch {
  private static final int LEAST_TRIALS = 6;

  /**
   * The budget that the constants are chosen for. Beyond it, the paper's rule for stopping holds.
   */
  private static final int USUAL_TRIALS = 10;

  private static final double GAIN_BEYOND_USUAL = 0.1;

  /** A noise of 5% between runs is assumed, with the weight of two repeats. */
  private static final double ASSUMED_NOISE = 0.0025;

  private static final int ASSUMED_REPEATS = 2;

  /** Fitting takes cubic time, so only so many of the latest configurations are modelled. */
  private static final int MAX_MODELLED = 200;

  private record Candidate(Configuration configuration, double worth) {}

  private final Constants constants;
  private final Features features;
  private final long seed;
  private final double[] shift;

  CherryPick(Question question, long seed, Constants constants) {
    super(question);
    this.constants = constants;
    this.seed = seed;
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
    if (tried.size() < constants.get(Constant.SPREAD_TRIALS) || worst.isEmpty()) {
      return attempt(
          spread(tried.size() + 1, untried), "the first trials are spread over the choices");
    }
    Optional<Run> best = goal.best(tried.values());
    double reference = best.map(this::logScore).orElse(worst.getAsDouble());
    ScoreModel model = fit(own(runs), tried.values(), reference, worst.getAsDouble());
    Candidate top =
        untried.stream()
            .map(each -> new Candidate(each, worth(each, model, reference, best.isPresent())))
            .max(Comparator.comparingDouble(Candidate::worth))
            .orElseThrow();
    if (best.isEmpty()) {
      return attempt(
          top.configuration(),
          "it is the likeliest to meet the deadline, at " + percent(top.worth()));
    }
    double worthwhile =
        tried.size() < USUAL_TRIALS ? constants.get(Constant.WORTHWHILE_GAIN) : GAIN_BEYOND_USUAL;
    return tried.size() >= LEAST_TRIALS && top.worth() < worthwhile
        ? new Step.Stop(
            "after %d trials, no other has an expected improvement of %s"
                .formatted(tried.size(), percent(worthwhile)))
        : attempt(
            top.configuration(),
            "it has the highest expected improvement, " + percent(top.worth()));
  }

  /** Returns the untried configuration nearest to a point of the shifted Halton sequence. */
  private Configuration spread(int index, List<Configuration> untried) {
    double[] point = new HaltonSequenceGenerator(shift.length).skipTo(index);
    Arrays.setAll(point, i -> (point[i] + shift[i]) % 1);
    return Collections.min(
        untried, Comparator.comparingDouble(each -> MathArrays.distance(point, features.of(each))));
  }

  // A failure counts as at least twice the worst success, which steers the search away from it.
  private ScoreModel fit(List<Run> all, Collection<Run> medians, double reference, double worst) {
    Map<Configuration, List<Run>> repeats =
        all.stream().filter(Run::completed).collect(Collectors.groupingBy(Run::configuration));
    double noise =
        noiseVariance(
            medians.stream()
                .map(run -> repeats.getOrDefault(run.configuration(), List.of()))
                .toList());
    return new ScoreModel(
        features,
        medians.stream()
            .skip(Math.max(0, medians.size() - MAX_MODELLED))
            .map(
                run ->
                    new ScoreModel.Observation(
                        run.configuration(),
                        (run.completed()
                                ? logScore(run)
                                : Math.max(logScore(run), worst + Math.log(2)))
                            - reference,
                        noise / repeats.getOrDefault(run.configuration(), List.of(run)).size()))
            .toList(),
        constants,
        Seeds.random(seed, 1));
  }

  /** Pools the variance of the log score among the repeats of each configuration. */
  private double noiseVariance(List<List<Run>> repeats) {
    double squares = ASSUMED_REPEATS * ASSUMED_NOISE;
    int count = ASSUMED_REPEATS;
    for (List<Run> same : repeats) {
      if (same.size() > 1) {
        double[] scores = same.stream().mapToDouble(this::logScore).toArray();
        squares += (scores.length - 1) * StatUtils.variance(scores);
        count += scores.length - 1;
      }
    }
    // Thousands of equal repeats must not leave a matrix that cannot be factored.
    return Math.max(squares / count, ASSUMED_NOISE / 25);
  }

  private double worth(
      Configuration candidate, ScoreModel model, double reference, boolean anyInTime) {
    Belief belief = model.at(candidate);
    double gain = anyInTime ? belief.expectedImprovement(0) : 1;
    if (!goal.hasDeadline()) {
      return gain;
    }
    double limit = Math.log(goal.objective().score(candidate, goal.deadlineSeconds()));
    return gain * belief.chanceBelow(model.flattened(limit - reference));
  }

  private double logScore(Run run) {
    return Math.log(goal.score(run));
  }

  private static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }
}
