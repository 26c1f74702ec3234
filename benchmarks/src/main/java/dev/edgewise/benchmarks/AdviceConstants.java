package dev.edgewise.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.edgewise.advice.Evaluation;
import dev.edgewise.advice.EvaluationResult.Line;
import dev.edgewise.learning.advice.Method;
import dev.edgewise.learning.advice.internal.Constant;
import dev.edgewise.learning.advice.internal.Constants;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * Chooses the searches' constants with each published table left out in turn, and scores them on
 * that table. It fails unless the shipped constants are those that it chooses from all the tables.
 *
 * <p>Usage: {@code AdviceConstants DIRECTORY}, which holds the tables and {@code vm_types.csv}.
 */
public final class AdviceConstants {
  private static final int BUDGET = 10;
  private static final int SWEEPS = 2;
  private static final double NEVER_STOPS = Double.NEGATIVE_INFINITY;

  /** A constant starts at its first value, which is the paper's or the plainest. */
  private record Choice(Method method, Constant constant, List<Double> values) {
    Choice(Method method, Constant constant, double... values) {
      this(method, constant, DoubleStream.of(values).boxed().toList());
    }
  }

  private record Setting(AdviceTable table, Method method, List<Double> values) {}

  private static final List<Choice> CHOICES =
      List.of(
          new Choice(Method.CHERRYPICK, Constant.PRICE_POWER, 0, 0.5, 1),
          new Choice(Method.CHERRYPICK, Constant.SPREAD_TRIALS, 3, 1),
          new Choice(Method.CHERRYPICK, Constant.FLATTEN_FROM, Double.POSITIVE_INFINITY, 1),
          new Choice(Method.CHERRYPICK, Constant.TOTAL_MEMORY_WEIGHT, 0, 1),
          new Choice(Method.CHERRYPICK, Constant.LENGTH_SCALE, 1, 0.5, 2),
          new Choice(Method.CHERRYPICK, Constant.SIZE_POWER, 0, 0.1),
          new Choice(Method.CHERRYPICK, Constant.MACHINE_SIZE_WEIGHT, 1, 0.5),
          new Choice(Method.CHERRYPICK, Constant.LEAST_VARIANCE, 0.01, 0.03, 0.09),
          new Choice(Method.SCOUT, Constant.VOTE_SHARE, 0.5, 0.35, 0.25, 0.1),
          new Choice(Method.SCOUT, Constant.NEIGHBOURS, 3, 7, 15),
          new Choice(Method.MICKY, Constant.BOUND_FACTOR, 2, 0.25, 0.05),
          new Choice(Method.SMARTYARN, Constant.OPTIMISM, 1, 0.2, 0),
          new Choice(Method.SMARTYARN, Constant.EXPLORATION, 0.2, 0.05, 0.5));

  /** From the paper's down. */
  private static final double[] GAINS = {0.1, 0.02, 0.01, 0.005, 0.002, 0.001};

  /** The share of successes that stopping early may cost, as a mean over the tables. */
  private static final double TOLERATED_LOSS = 0.01;

  private final Map<AdviceTable, List<Evaluation>> evaluations = new EnumMap<>(AdviceTable.class);
  private final Map<Setting, List<Line>> scores = new HashMap<>();

  private AdviceConstants(Path directory) throws IOException {
    for (AdviceTable table : AdviceTable.values()) {
      evaluations.put(table, table.forChoosing(directory));
    }
  }

  public static void main(String[] arguments) throws IOException {
    if (arguments.length != 1) {
      throw new IllegalArgumentException("usage: AdviceConstants DIRECTORY");
    }
    Path directory = Path.of(arguments[0]);
    AdviceConstants chooser = new AdviceConstants(directory);

    for (AdviceTable leftOut : AdviceTable.values()) {
      Constants chosen =
          chooser.choose(Stream.of(AdviceTable.values()).filter(each -> each != leftOut).toList());
      System.out.printf("%s left out: %s%n", leftOut.file, describe(chosen));
      report(leftOut.forScoring(directory), chosen);
    }
    String chosen = describe(chooser.choose(List.of(AdviceTable.values())));
    System.out.println("From all the tables: " + chosen);
    if (!chosen.equals(describe(Constants.SHIPPED))) {
      throw new IllegalStateException(
          "Constant must have the values that are chosen from all the tables");
    }
  }

  /**
   * Changes one constant at a time, and keeps the change if it does better on these tables.
   * CherryPick uses its whole budget meanwhile. It then gets the most hasty rule for stopping early
   * that costs little success.
   */
  private Constants choose(List<AdviceTable> tables) {
    Constants best = Constants.SHIPPED.with(Constant.WORTHWHILE_GAIN, NEVER_STOPS);
    for (Choice choice : CHOICES) {
      best = best.with(choice.constant(), choice.values().get(0));
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
      for (Choice choice : CHOICES) {
        for (double value : choice.values()) {
          Constants changed = best.with(choice.constant(), value);
          if (merit(tables, choice.method(), changed) > merit(tables, choice.method(), best)) {
            best = changed;
          }
        }
      }
    }
    double enough = success(tables, best) - TOLERATED_LOSS;
    for (double gain : GAINS) {
      best = best.with(Constant.WORTHWHILE_GAIN, gain);
      if (success(tables, best) >= enough) {
        break;
      }
    }
    return best;
  }

  /**
   * Sums the lead over random search with as many trials, which is what gives a trial its price.
   */
  private double merit(List<AdviceTable> tables, Method method, Constants constants) {
    return tables.stream()
        .mapToDouble(
            table ->
                score(table, method, constants).stream()
                    .mapToDouble(
                        line -> line.within10().doubleValue() - line.randomWithin10().doubleValue())
                    .average()
                    .orElse(0))
        .sum();
  }

  private double success(List<AdviceTable> tables, Constants constants) {
    return tables.stream()
        .mapToDouble(
            table ->
                score(table, Method.CHERRYPICK, constants).stream()
                    .mapToDouble(line -> line.within10().doubleValue())
                    .average()
                    .orElseThrow())
        .average()
        .orElseThrow();
  }

  private List<Line> score(AdviceTable table, Method method, Constants constants) {
    List<Double> values =
        Stream.concat(
                Stream.of(Constant.WORTHWHILE_GAIN),
                CHOICES.stream().filter(each -> each.method() == method).map(Choice::constant))
            .map(constants::get)
            .toList();
    return scores.computeIfAbsent(
        new Setting(table, method, values),
        unscored ->
            requireNonNull(evaluations.get(table)).stream()
                .flatMap(each -> each.score(method, constants, BUDGET).stream())
                .toList());
  }

  private static String describe(Constants constants) {
    return Stream.of(Constant.values())
        .map(constant -> constant + "=" + constants.get(constant))
        .collect(Collectors.joining(" "));
  }

  private static void report(Evaluation table, Constants chosen) {
    table.score(Method.CHERRYPICK, chosen, BUDGET).ifPresent(line -> print(line, "cut off"));
    CHOICES.stream()
        .map(Choice::method)
        .distinct()
        .flatMap(method -> table.score(method, chosen, Evaluation.MAX_TRIALS).stream())
        .forEach(line -> print(line, ""));
  }

  private static void print(Line line, String note) {
    System.out.printf(
        Locale.ROOT,
        "  %-10s %-7s  within 10%%: %s  trials: %s  random: %s  historically best: %s%n",
        line.name(),
        note,
        line.within10(),
        line.trials(),
        line.randomWithin10(),
        line.historicalBestWithin10());
  }
}
