package dev.edgewise.algorithms.spin;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * Learns from finished runs how much slower each kind of job is when it is spread out.
 *
 * <p>It keeps a moving mean of log(run time / estimate) for each kind and span. A slowdown is that
 * mean less the one on a single node, so that an estimate that is always off cancels out. A kind
 * starts from what all kinds have shown, which starts from a prior; each counts as one run.
 */
public final class Slowdowns {
  static final int MAX_KINDS = 1_000;
  private static final int REMEMBERED_RUNS = 20;
  private static final double MAX_LOG_RATIO = Math.log(100);
  private static final double PRIOR_FOR_NODES = 1.5;
  private static final double PRIOR_FOR_SITES = 4;

  /** All that has been learned, to be saved. Kinds are in the order in which they last ran. */
  public record Snapshot(List<Mean> shared, List<Kind> kinds) {}

  public record Kind(String name, List<Mean> means) {}

  public record Mean(Span span, int runs, double logRatio) {
    public Mean {
      if (runs < 0 || !Double.isFinite(logRatio)) {
        throw new IllegalArgumentException("not a mean: %s over %d runs".formatted(logRatio, runs));
      }
    }
  }

  private final Map<String, List<Mean>> kinds = new LinkedHashMap<>();
  private List<Mean> shared = List.of();

  public Slowdowns() {}

  public Slowdowns(Snapshot saved) {
    shared = List.copyOf(saved.shared());
    saved.kinds().forEach(kind -> remember(kind.name(), List.copyOf(kind.means())));
  }

  /** Learns from a run that succeeded; {@code estimate} is the one for a single node. */
  public void observe(String kind, Span span, long estimate, long runTime) {
    double logRatio = Math.log((double) Math.max(1, runTime) / Math.max(1, estimate));
    double bounded = Math.max(-MAX_LOG_RATIO, Math.min(MAX_LOG_RATIO, logRatio));
    shared = with(shared, span, bounded);
    remember(kind, with(kinds.getOrDefault(kind, List.of()), span, bounded));
  }

  /** Run time at this span over that on one node: from 1 to 100. */
  public double factor(String kind, Span span) {
    if (span == Span.ONE_NODE) {
      return 1;
    }
    List<Mean> own = kinds.getOrDefault(kind, List.of());
    Mean sharedBias = at(shared, Span.ONE_NODE);
    Mean ownBias = at(own, Span.ONE_NODE);
    double prior = Math.log(span == Span.SEVERAL_NODES ? PRIOR_FOR_NODES : PRIOR_FOR_SITES);
    double fallback = blend(at(shared, span), sharedBias, prior);
    double learned = blend(at(own, span), ownBias.runs() > 0 ? ownBias : sharedBias, fallback);
    return Math.exp(Math.max(0, Math.min(MAX_LOG_RATIO, learned)));
  }

  /** Run times by span, for a job estimated to take this long on one node. */
  public ToLongFunction<Span> estimates(String kind, long estimate) {
    return span -> Math.round(estimate * factor(kind, span));
  }

  public Snapshot snapshot() {
    return new Snapshot(
        shared,
        kinds.entrySet().stream().map(kind -> new Kind(kind.getKey(), kind.getValue())).toList());
  }

  private void remember(String kind, List<Mean> means) {
    kinds.remove(kind);
    kinds.put(kind, means);
    if (kinds.size() > MAX_KINDS) {
      kinds.remove(kinds.keySet().iterator().next());
    }
  }

  private static double blend(Mean spread, Mean bias, double prior) {
    return (spread.runs() * (spread.logRatio() - bias.logRatio()) + prior) / (spread.runs() + 1);
  }

  private static List<Mean> with(List<Mean> means, Span span, double logRatio) {
    Mean old = at(means, span);
    int runs = Math.min(REMEMBERED_RUNS, old.runs() + 1);
    Mean updated = new Mean(span, runs, old.logRatio() + (logRatio - old.logRatio()) / runs);
    return Span.OUTWARDS.stream().map(each -> each == span ? updated : at(means, each)).toList();
  }

  private static Mean at(List<Mean> means, Span span) {
    return means.stream()
        .filter(mean -> mean.span() == span)
        .findFirst()
        .orElse(new Mean(span, 0, 0));
  }
}
