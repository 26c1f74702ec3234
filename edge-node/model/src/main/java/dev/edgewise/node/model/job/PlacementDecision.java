package dev.edgewise.node.model.job;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.forecast.Outlook;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The quotes behind a dispatch. It is kept on disk only, for {@code explain}. */
public record PlacementDecision(
    String policy,
    List<Line> lines,
    int omitted,
    List<Explanation.Excluded> excluded,
    List<Basis> bases) {
  public static final PlacementDecision UNKNOWN =
      new PlacementDecision("unknown", List.of(), 0, List.of());

  public static final int MAX_LINES = 32;

  /** One slot's quote, in microseconds. */
  public record Line(String node, int slot, boolean chosen, Quote quote, long ageMicros) {}

  /** The forecasts behind one node's quotes, in microseconds. */
  public record Basis(
      String node, Outlook run, @Nullable Outlook roundTrip, @Nullable Outlook inputs) {}

  public PlacementDecision {
    // Older journals have none.
    bases = requireNonNullElse(bases, List.of());
  }

  public PlacementDecision(
      String policy, List<Line> lines, int omitted, List<Explanation.Excluded> excluded) {
    this(policy, lines, omitted, excluded, List.of());
  }

  /** Keeps the forecasts of the nodes that have a line. A cloud offer has none. */
  public PlacementDecision withForecasts(Map<String, Basis> byNode) {
    List<Basis> kept = new ArrayList<>();
    for (Line line : lines) {
      Basis basis = byNode.get(line.node());
      if (basis != null && !kept.contains(basis)) {
        kept.add(basis);
      }
    }
    return new PlacementDecision(policy, lines, omitted, excluded, kept);
  }

  public Explanation explain(Job job, String status) {
    return new Explanation(
        job,
        status,
        policy,
        lines.stream().map(PlacementDecision::toServerQuote).toList(),
        omitted,
        excluded,
        bases.stream().map(PlacementDecision::toForecasts).toList());
  }

  private static Explanation.Forecasts toForecasts(Basis basis) {
    return new Explanation.Forecasts(
        basis.node(),
        TimeForecasts.shown(basis.run()),
        basis.roundTrip() == null ? null : TimeForecasts.shown(basis.roundTrip()),
        basis.inputs() == null ? null : TimeForecasts.shown(basis.inputs()));
  }

  private static Explanation.ServerQuote toServerQuote(Line line) {
    Quote quote = line.quote();
    return new Explanation.ServerQuote(
        line.node(),
        line.slot(),
        line.chosen(),
        Durations.ofMicros(quote.upload()),
        Durations.ofMicros(quote.waiting()),
        Durations.ofMicros(quote.run()),
        Durations.ofMicros(quote.download()),
        Durations.ofMicros(quote.delayToOthers()),
        Durations.ofMicros(quote.surcharge()),
        Durations.ofMicros(quote.cost()),
        Durations.ofMicros(line.ageMicros()));
  }
}
