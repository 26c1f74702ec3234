package dev.edgewise.node.home;

import static com.fasterxml.jackson.annotation.JsonFormat.Shape.ARRAY;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.internal.Durations;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.protocol.Outlooks;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The quotes behind a dispatch. It is kept on disk only, for {@code explain}. Its numbers are
 * stored by position, as their names would be half of a job's row.
 */
public record Decision(
    String policy,
    List<Line> lines,
    int omitted,
    List<Explanation.Excluded> excluded,
    List<Basis> bases) {
  public static final Decision UNKNOWN = new Decision("unknown", List.of(), 0, List.of());

  static final int MAX_LINES = 32;

  /** One slot's quote, in microseconds. */
  @JsonFormat(shape = ARRAY)
  public record Line(
      String node,
      int slot,
      boolean chosen,
      @JsonFormat(shape = ARRAY) Quote quote,
      long ageMicros) {}

  /** The forecasts behind one node's quotes, in microseconds. */
  @JsonFormat(shape = ARRAY)
  public record Basis(
      String node,
      @JsonFormat(shape = ARRAY) Outlook run,
      @JsonFormat(shape = ARRAY) @Nullable Outlook roundTrip,
      @JsonFormat(shape = ARRAY) @Nullable Outlook inputs) {}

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
