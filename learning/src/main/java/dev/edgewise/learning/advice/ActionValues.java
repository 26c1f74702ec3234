package dev.edgewise.learning.advice;

import java.util.Arrays;
import java.util.List;

/**
 * The table of a Q-learner on the resource grid. A run updates every action that leads to its
 * point, so those all have one value, which is kept with the point.
 */
final class ActionValues {
  private static final double LEARNING_RATE = 0.5;
  private static final double DISCOUNT = 0.5;

  private final List<Configuration> candidates;
  private final Goal goal;
  private final double firstScore;
  private final double optimism;

  /** NaN for a point that has not run. */
  private final double[] values;

  ActionValues(List<Configuration> candidates, Goal goal, double firstScore, double optimism) {
    this.optimism = optimism;
    this.candidates = candidates;
    this.goal = goal;
    this.firstScore = firstScore;
    this.values = new double[candidates.size()];
    Arrays.fill(values, Double.NaN);
  }

  /** The moves are those that are open from the run's point, staying included. */
  void learn(int point, Run run, int[] moves) {
    double reward = goal.metBy(run) ? reward(goal.score(run)) : -1;
    if (Double.isNaN(values[point])) {
      values[point] = reward / (1 - DISCOUNT);
    }
    double onward = values[point];
    for (int to : moves) {
      onward = Math.max(onward, of(to, run));
    }
    values[point] += LEARNING_RATE * (reward + DISCOUNT * onward - values[point]);
  }

  /**
   * Returns the value of moving to a point after a run. One that has not run is assumed to be no
   * slower with fewer vCPUs, and faster in proportion with more. Assuming the highest reward, as
   * textbooks do, would make the job try every dearer point on its way.
   */
  double of(int point, Run from) {
    if (!Double.isNaN(values[point])) {
      return values[point];
    }
    Configuration to = candidates.get(point);
    double seconds = from.seconds() * Math.min(1, from.configuration().vcpus() / to.vcpus());
    double guess = from.completed() ? reward(goal.objective().score(to, seconds)) : 0;
    return (guess + optimism * (1 - guess)) / (1 - DISCOUNT);
  }

  private double reward(double score) {
    return Math.max(0, 1 - score / (2 * firstScore));
  }
}
