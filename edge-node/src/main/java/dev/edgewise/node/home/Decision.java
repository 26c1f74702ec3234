package dev.edgewise.node.home;

import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.internal.Durations;
import java.util.List;

/** The quotes behind a dispatch. It is kept on disk only, for {@code explain}. */
public record Decision(
    String policy, List<Line> lines, int omitted, List<Explanation.Excluded> excluded) {
  public static final Decision UNKNOWN = new Decision("unknown", List.of(), 0, List.of());

  static final int MAX_LINES = 32;

  /** One slot's quote, in microseconds. */
  public record Line(String node, int slot, boolean chosen, Quote quote, long ageMicros) {}

  public Explanation explain(Job job, String status) {
    return new Explanation(
        job,
        status,
        policy,
        lines.stream().map(Decision::toServerQuote).toList(),
        omitted,
        excluded);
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
        Durations.ofMicros(quote.cost()),
        Durations.ofMicros(line.ageMicros()));
  }
}
