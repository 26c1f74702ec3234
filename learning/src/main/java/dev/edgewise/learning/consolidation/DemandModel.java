package dev.edgewise.learning.consolidation;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One VM's utilisation as a Markov chain over five levels, learned slot by slot.
 *
 * <p>Rounding demand up to its level wastes hosts, so a level stands for the VM's own recent mean
 * within it, with the variance around that. Old transitions fade in place of leaving a window,
 * which keeps the state at a fixed size. They fade only while their level is visited, so that what
 * follows a rare spike is remembered until the next one.
 */
public final class DemandModel {
  private static final int LEVELS = 5;

  /** How many numbers a model holds. */
  public static final int PARAMETERS = LEVELS * (LEVELS + 3) + 4 + Usual.PARAMETERS;

  /** Meters report a little over 100% when a CPU runs above its rated speed. */
  private static final double MAX_UTILISATION = 2;

  private static final double FADE = 0.99;
  private static final double MEAN_GAIN = 0.15;
  private static final double VARIANCE_GAIN = 0.03;
  private static final int MAX_VISITS = 1_000_000;

  private final double[][] transitions = new double[LEVELS][LEVELS];
  private final int[] visits = new int[LEVELS];
  private final double[] means = new double[LEVELS];
  private final double[] variances = new double[LEVELS];
  private int level = -1;
  private Trend trend = Trend.flat(0);
  private Usual usual = Usual.UNKNOWN;

  /** What is known of one level. {@code next} has the faded counts of the levels that followed. */
  public record Level(int visits, double mean, double variance, List<Double> next) {}

  /**
   * All that a model holds.
   *
   * @param current the level, or -1 if the last slot is unknown
   * @param usual absent from the states that release 0.1.0 saved
   */
  public record State(int current, Trend trend, List<Level> levels, @Nullable Usual usual) {
    public State(int current, Trend trend, List<Level> levels) {
      this(current, trend, levels, null);
    }
  }

  public DemandModel() {}

  public DemandModel(State state) {
    level = state.current();
    trend = state.trend();
    for (int from = 0; from < LEVELS; from++) {
      Level saved = state.levels().get(from);
      visits[from] = saved.visits();
      means[from] = saved.mean();
      variances[from] = saved.variance();
      Arrays.setAll(transitions[from], saved.next()::get);
    }
    usual =
        state.usual() != null
            ? state.usual()
            : new Usual(IntStream.of(visits).sum(), trend.height(), trend.variance(), 0, 0);
  }

  /** Returns the chain of a VM that is always that busy. */
  public static Chain steady(double utilisation) {
    DemandModel model = new DemandModel();
    model.observe(utilisation, new Drift());
    return model.chain();
  }

  public static boolean accepts(double utilisation) {
    return utilisation >= 0 && utilisation <= MAX_UTILISATION;
  }

  /** Learns from the next slot. A reading that it does not accept changes nothing, and throws. */
  public void observe(double utilisation, Drift drift) {
    if (!accepts(utilisation)) {
      throw new IllegalArgumentException("not a utilisation: " + utilisation);
    }
    int next = Math.min(LEVELS - 1, (int) (utilisation * LEVELS));
    if (level < 0) {
      trend = Trend.flat(utilisation);
      usual = usual.after(utilisation, usual.mean());
    } else {
      double[] chances = chances(level);
      double expected = 0;
      for (int to = 0; to < LEVELS; to++) {
        expected += chances[to] * means[to];
      }
      double withoutTrend = usual.blend(expected);
      drift.add(utilisation - withoutTrend, trend.in(1) - withoutTrend);
      usual = usual.after(utilisation, expected + drift.weight() * (trend.in(1) - expected));
      trend = trend.after(utilisation);
      double[] row = transitions[level];
      Arrays.setAll(row, to -> row[to] * FADE);
      row[next]++;
    }
    level = next;
    visits[level] = Math.min(MAX_VISITS, visits[level] + 1);
    double error = utilisation - means[level];
    means[level] += error * Math.max(MEAN_GAIN, 1.0 / visits[level]);
    if (visits[level] > 1) {
      variances[level] +=
          (error * error - variances[level]) * Math.max(VARIANCE_GAIN, 1.0 / (visits[level] - 1));
    }
  }

  /** Notes that slots went unobserved, so that the next reading counts as no transition. */
  public void skip() {
    level = -1;
  }

  /** Returns the chain as it stands. The last slot must have been observed. */
  public Chain chain() {
    if (level < 0) {
      throw new IllegalStateException("the last slot was not observed");
    }
    double[][] chances = new double[LEVELS][];
    Arrays.setAll(chances, this::chances);
    return new Chain(chances, means.clone(), variances.clone(), level, trend, usual);
  }

  /** A level that has never been left stays where it is. */
  private double[] chances(int from) {
    double total = 0;
    for (double count : transitions[from]) {
      total += count;
    }
    double[] chances = new double[LEVELS];
    for (int to = 0; to < LEVELS; to++) {
      chances[to] = total > 0 ? transitions[from][to] / total : from == to ? 1 : 0;
    }
    return chances;
  }

  public State state() {
    Level[] levels = new Level[LEVELS];
    Arrays.setAll(
        levels,
        at ->
            new Level(
                visits[at],
                means[at],
                variances[at],
                DoubleStream.of(transitions[at]).boxed().toList()));
    return new State(level, trend, List.of(levels), usual);
  }
}
