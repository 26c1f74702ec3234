package dev.edgewise.learning.advice;

import static java.util.Objects.requireNonNull;

import dev.edgewise.learning.advice.internal.Constant;
import dev.edgewise.learning.advice.internal.Constants;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Lets past workloads that behaved alike vote on the next move (after Hsu and others, 2018). The
 * paper trains a classifier on moves; nearest neighbours need no training and can say why.
 */
final class Scout extends WorkloadSearch {
  /** The fewest past workloads among which similar ones are worth seeking. */
  static final int LEAST_HISTORY = 7;

  /** A move counts as better if it brings the score below this share. */
  private static final double BETTER = 0.95;

  private static final int MAX_WRONG_GUESSES = 3;

  private record Votes(Configuration configuration, int votes, double meanLogRatio) {}

  private final Constants constants;
  private final History history;
  private final List<Configuration> ranking;

  Scout(Question question, Constants constants) {
    super(question);
    this.constants = constants;
    this.history = question.history();
    // This workload's deadline says nothing about the others.
    this.ranking = history.ranking(candidates, workload -> new Goal(goal.objective()));
  }

  @Override
  public Step next(List<Run> runs) {
    Map<Configuration, Run> tried = tried(runs);
    List<Configuration> untried =
        ranking.stream().filter(each -> !tried.containsKey(each)).toList();
    if (untried.isEmpty()) {
      return ALL_TRIED;
    }
    Optional<Run> anchor = goal.best(tried.values()).or(() -> fastest(tried));
    List<Map<Configuration, Run>> voters =
        anchor
            .map(run -> history.nearest(run, (int) constants.get(Constant.NEIGHBOURS)))
            .orElse(List.of());
    if (voters.isEmpty()) {
      return attempt(
          untried.get(0), "of those not yet tried, it has suited the most past workloads");
    }
    Run from = anchor.orElseThrow();
    Votes top =
        untried.stream()
            .map(each -> countVotes(from, each, voters))
            .min(
                Comparator.<Votes>comparingInt(each -> -each.votes())
                    .thenComparingDouble(Votes::meanLogRatio))
            .orElseThrow();
    String share = "%d of the %d most similar past workloads".formatted(top.votes(), voters.size());
    if (!goal.metBy(from)) {
      return attempt(top.configuration(), share + " sped up enough there to meet the deadline");
    }
    if (top.votes() < constants.get(Constant.VOTE_SHARE) * voters.size()) {
      return new Step.Stop("no untried configuration was better for more than " + share);
    }
    return wrongGuessesSince(from, tried.values()) >= MAX_WRONG_GUESSES
        ? new Step.Stop(MAX_WRONG_GUESSES + " trials in a row brought no improvement")
        : attempt(
            top.configuration(),
            share + " did better there than on " + from.configuration().label());
  }

  // Each voter predicts that this workload's time will change by the same factor as its own did.
  // While the deadline is unmet, only time matters.
  private Votes countVotes(Run from, Configuration to, List<Map<Configuration, Run>> voters) {
    int votes = 0;
    List<Double> ratios = new ArrayList<>();
    for (Map<Configuration, Run> voter : voters) {
      Run there = voter.get(to);
      if (there != null && there.completed()) {
        double seconds =
            from.seconds()
                * there.seconds()
                / requireNonNull(voter.get(from.configuration())).seconds();
        double ratio = goal.objective().score(to, seconds) / goal.score(from);
        boolean inTime = seconds <= goal.deadlineSeconds();
        votes += inTime && (ratio < BETTER || !goal.metBy(from)) ? 1 : 0;
        ratios.add(ratio);
      }
    }
    return new Votes(
        to,
        votes,
        ratios.stream().mapToDouble(Math::log).average().orElse(Double.POSITIVE_INFINITY));
  }

  private static int wrongGuessesSince(Run best, Collection<Run> tried) {
    return tried.size() - 1 - List.copyOf(tried).indexOf(best);
  }
}
