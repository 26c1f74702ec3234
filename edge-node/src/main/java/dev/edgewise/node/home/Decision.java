package dev.edgewise.node.home;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.protocol.Outlooks;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The quotes behind a dispatch. It is kept on disk only, for {@code explain}. */
public record Decision(
    String policy,
    List<Line> lines,
    int omitted,
    List<Explanation.Excluded> excluded,
    List<Basis> bases) {
  public static final Decision UNKNOWN = new Decision("unknown", List.of(), 0, List.of());

  static final int MAX_LINES = 32;

  /** One slot's quote, in microseconds. */
  public record Line(String node, int slot, boolean chosen, Quote quote, long ageMicros) {}

  /** The forecasts behind one node's quotes, in microseconds. */
  public record Basis(
      String node, Outlook run, @Nullable Outlook roundTrip, @Nullable Outlook inputs) {}

  public Decision {
    // Older journals have none.
    bases = requireNonNullElse(bases, List.of());
  }

  public Decision(
      String policy, List<Line> lines, int omitted, List<Explanation.Excluded> excluded) {
    this(policy, lines, omitted, excluded, List.of());
  }

  /** Keeps the forecasts of the nodes that have a line. A tender has none. */
  Decision restingOn(Map<String, Basis> byNode) {
    return new Decision(
        policy,
        lines,
        omitted,
        excluded,
        lines.stream()
            .map(Line::node)
            .distinct()
            .flatMap(node -> Stream.ofNullable(byNode.get(node)))
            .toList());
  }

  public Explanation explain(Job job, String status) {
    return new Explanation(
        job,
        status,
        policy,
        lines.stream().map(Decision::toServerQuote).toList(),
        omitted,
        excluded,
        bases.stream().map(Decision::toForecasts).toList());
  }

  private static Explanation.Forecasts toForecasts(Basis basis) {
    return new Explanation.Forecasts(
        basis.node(),
        Outlooks.shown(basis.run()),
        basis.roundTrip() == null ? null : Outlooks.shown(basis.roundTrip()),
        basis.inputs() == null ? null : Outlooks.shown(basis.inputs()));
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
