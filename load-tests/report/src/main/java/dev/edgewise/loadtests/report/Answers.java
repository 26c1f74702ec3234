package dev.edgewise.loadtests.report;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Says in words who won a comparison. */
public final class Answers {
  private Answers() {}

  /** Reads the first chart, which has the figure that a comparison is about. */
  public static String from(List<Chart> charts) {
    if (charts.isEmpty()
        || !(charts.get(0) instanceof Chart.Bars chart)
        || chart.bars().isEmpty()) {
      return "";
    }
    Chart.Bar first = chart.bars().get(0);
    String measure =
        chart.title().substring(0, 1).toLowerCase(Locale.ROOT)
            + chart.title().substring(1).replaceFirst(", (.*)", " ($1)");
    List<Chart.Bar> winners = chart.winners();
    String names = winners.stream().map(Chart.Bar::name).collect(joining(" and "));
    String best = chart.better() == Chart.Better.HIGHER ? "highest" : "lowest";
    String opening =
        winners.isEmpty()
            ? "%s has a %s of".formatted(first.name(), measure)
            : "%s %s the %s %s:"
                .formatted(names, winners.size() == 1 ? "has" : "tie for", best, measure);
    return "%s %s%s.%s"
        .formatted(
            opening,
            Axis.figure(first.value()),
            besideMark(first, chart.mark()),
            winners.isEmpty() || winners.size() == chart.bars().size()
                ? ""
                : runnerUp(first, chart.bars().get(winners.size())));
  }

  private static String besideMark(Chart.Bar first, Chart.@Nullable Bar mark) {
    return mark == null || mark.value() <= 0
        ? ""
        : String.format(
            Locale.ROOT, ", which is %.3f times the %s", first.value() / mark.value(), mark.name());
  }

  private static String runnerUp(Chart.Bar first, Chart.Bar next) {
    String gap =
        first.value() <= 0
            ? ""
            : String.format(
                Locale.ROOT,
                ", or %.1f%% %s",
                100 * Math.abs(next.value() / first.value() - 1),
                next.value() > first.value() ? "more" : "less");
    return " Next is %s, with %s%s.".formatted(next.name(), Axis.figure(next.value()), gap);
  }
}
