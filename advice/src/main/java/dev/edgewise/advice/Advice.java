package dev.edgewise.advice;

import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.Goal;
import dev.edgewise.learning.advice.Run;
import dev.edgewise.learning.advice.Step;
import dev.edgewise.tables.output.Figures;
import dev.edgewise.tables.output.SafeText;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What to do next. Money is in the price list's currency.
 *
 * @param runs how many of the workloads' runs were on a candidate
 * @param skipped rows that have no run time yet
 * @param next null once the search is done
 * @param best the answer if the search is done; null while no run has met the goal
 * @param inputSize the one that the advice is for; null if the table gives none
 * @param forecast for the best or, if none is likely to meet the goal, the likeliest
 */
public record Advice(
    List<String> workloads,
    int runs,
    int skipped,
    int candidates,
    List<Integer> nodeCounts,
    List<String> metrics,
    List<String> unusedColumns,
    String objective,
    @Nullable Double deadlineSeconds,
    String method,
    String methodReason,
    boolean done,
    String reason,
    @Nullable Next next,
    @Nullable Best best,
    @Nullable String inputSize,
    @Nullable Forecast forecast) {
  /** A trial to run. */
  public record Next(String workload, String vmType, int nodes, BigDecimal pricePerHour) {
    static Next of(Step.Try step) {
      Configuration configuration = step.configuration();
      return new Next(
          step.workload(),
          configuration.machine().name(),
          configuration.nodes(),
          rounded(configuration.pricePerHour()));
    }
  }

  /** The time and cost are its median run's; null for a group, or a size that it has not run. */
  public record Best(
      String vmType,
      int nodes,
      BigDecimal pricePerHour,
      @Nullable BigDecimal seconds,
      @Nullable BigDecimal cost) {
    static Best of(Configuration configuration, @Nullable Run run) {
      return new Best(
          configuration.machine().name(),
          configuration.nodes(),
          rounded(configuration.pricePerHour()),
          run == null ? null : rounded(run.seconds()),
          run == null ? null : rounded(run.cost()));
    }
  }

  /**
   * One more run of a configuration, at the input size.
   *
   * @param measured whether it has run at that size
   * @param rough whether only one other size has run, so that the growth with size is a guess
   * @param seconds the median; nine runs in ten should take from the low to the high seconds
   * @param deadlineChance of completing within the deadline; null without one
   */
  public record Forecast(
      String vmType,
      int nodes,
      boolean measured,
      boolean rough,
      BigDecimal seconds,
      BigDecimal lowSeconds,
      BigDecimal highSeconds,
      BigDecimal cost,
      @Nullable BigDecimal deadlineChance) {
    static Forecast of(WorkloadAtSize.Outlook outlook, Goal goal, boolean measured) {
      Configuration on = outlook.configuration();
      double median = outlook.time().quantile(0.5);
      return new Forecast(
          on.machine().name(),
          on.nodes(),
          measured,
          outlook.rough(),
          rounded(median, 3),
          rounded(outlook.time().quantile(0.05), 3),
          rounded(outlook.time().quantile(0.95), 3),
          rounded(on.cost(median), 3),
          // The model is not good enough to promise certainty.
          goal.hasDeadline()
              ? BigDecimal.valueOf(Math.min(99, Math.round(100 * outlook.chance())), 2)
              : null);
    }

    private String describe(@Nullable String inputSize) {
      return "Forecast: %d x %s should take %s s (90%% interval: %s to %s s) and cost %s%s.%s"
          .formatted(
              nodes,
              vmType,
              seconds.toPlainString(),
              lowSeconds.toPlainString(),
              highSeconds.toPlainString(),
              cost.toPlainString(),
              inputSize == null
                  ? ""
                  : " at an input size of "
                      + inputSize
                      + (measured ? "" : ", which it has not run"),
              deadlineChance == null
                  ? ""
                  : " Its chance of meeting the deadline is "
                      + deadlineChance.movePointRight(2)
                      + "%.");
    }
  }

  public void print(PrintWriter out) {
    List<String> lines = new ArrayList<>();
    if (next != null) {
      lines.add(
          "Try next: %d x %s%s, at %s an hour, because %s."
              .formatted(
                  next.nodes(),
                  next.vmType(),
                  workloads.size() > 1 ? " for " + next.workload() : "",
                  next.pricePerHour().toPlainString(),
                  reason));
    }
    if (best != null) {
      lines.add(
          "%s: %d x %s%s."
              .formatted(
                  done ? "Answer" : "Best so far",
                  best.nodes(),
                  best.vmType(),
                  best.seconds() == null || best.cost() == null
                      ? ""
                      : ", which took %s s and cost %s"
                          .formatted(best.seconds().toPlainString(), best.cost().toPlainString())));
    } else if (forecast != null) {
      lines.add(
          "No configuration that has run is likely to "
              + (deadlineSeconds == null ? "complete." : "meet the deadline."));
    } else if (runs > 0) {
      lines.add(deadlineSeconds == null ? "No run has completed." : "No run has met the deadline.");
    }
    if (forecast != null) {
      lines.add(forecast.describe(inputSize));
      if (forecast.rough()) {
        lines.add(
            "That is a rough guess, since only one size has run. Run a second to show how the time grows.");
      }
    }
    if (done) {
      lines.add("The search is over: " + reason + ".");
    }
    lines.add("");
    lines.add("Method: %s, because %s.".formatted(method, methodReason));
    lines.add(
        "Read %s of %s%s."
            .formatted(
                Figures.count(runs, "run"),
                workloads.size() == 1 ? workloads.get(0) : workloads.size() + " workloads",
                skipped == 0
                    ? ""
                    : ", and skipped " + Figures.count(skipped, "row") + " with no run time"));
    if (!metrics.isEmpty()) {
      lines.add("Metrics: " + String.join(", ", metrics) + ".");
    }
    if (!unusedColumns.isEmpty()) {
      lines.add("Columns not used: " + String.join(", ", unusedColumns) + ".");
    }
    lines.add(
        "Chose among %s, with node counts of %s; --nodes or --candidates changes that."
            .formatted(
                Figures.count(candidates, "configuration"),
                nodeCounts.stream().map(String::valueOf).collect(Collectors.joining(", "))));
    lines.forEach(line -> out.println(SafeText.forTerminal(line)));
  }

  private static BigDecimal rounded(double value) {
    return rounded(value, 6);
  }

  private static BigDecimal rounded(double value, int digits) {
    return new BigDecimal(value, new MathContext(digits)).stripTrailingZeros();
  }
}
