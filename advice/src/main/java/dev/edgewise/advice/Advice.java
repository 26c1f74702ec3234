package dev.edgewise.advice;

import dev.edgewise.learning.advice.Configuration;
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
    @Nullable Best best) {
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

  /** The time and cost are its median run's, and null for a group of workloads. */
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
    } else if (runs > 0) {
      lines.add(deadlineSeconds == null ? "No run has completed." : "No run has met the deadline.");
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
    return new BigDecimal(value, new MathContext(6)).stripTrailingZeros();
  }
}
