package dev.edgewise.node.core.gang;

import dev.edgewise.algorithms.spin.Slowdowns;
import dev.edgewise.algorithms.spin.Span;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.learning.JobKind;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How long each kind of gang takes on one node, and how much longer when it is spread out. */
final class GangTimes {
  private static final Topic<Saved> TOPIC = new Topic<>("gang-times", Saved.class);
  private static final int MAX_KINDS = 1_000;
  private static final long UNKNOWN_MS = 60_000;

  private record Usual(String kind, long millis) {}

  private record Saved(List<Usual> usual, Slowdowns.Snapshot slowdowns) {}

  private final Journal journal;
  private final Map<String, Usual> leastRecentFirst = new LinkedHashMap<>();
  private Slowdowns slowdowns = new Slowdowns();

  GangTimes(Journal journal) {
    this.journal = journal;
  }

  void recover(Notes notes) {
    for (Saved saved : notes.under(TOPIC)) {
      saved.usual().forEach(usual -> leastRecentFirst.put(usual.kind(), usual));
      slowdowns = new Slowdowns(saved.slowdowns());
    }
  }

  Map<Span, Long> estimates(JobSpec gang) {
    ToLongFunction<Span> bySpan =
        slowdowns.estimates(kindOf(gang), onOneNode(gang).orElse(UNKNOWN_MS));
    return Stream.of(Span.values())
        .collect(Collectors.toUnmodifiableMap(span -> span, bySpan::applyAsLong));
  }

  void learn(JobSpec gang, Span span, Duration runTime) {
    String kind = kindOf(gang);
    long millis = Math.max(1, runTime.toMillis());
    onOneNode(gang).ifPresent(expected -> slowdowns.observe(kind, span, expected, millis));
    Usual before = leastRecentFirst.remove(kind);
    long compact = Math.max(1, Math.round((double) millis / slowdowns.factor(kind, span)));
    // A run across nodes mixes work and slowdown, so it counts only as a kind's first figure.
    leastRecentFirst.put(
        kind,
        new Usual(
            kind,
            before == null
                ? compact
                : span == Span.ONE_NODE ? (before.millis() + millis) / 2 : before.millis()));
    if (leastRecentFirst.size() > MAX_KINDS) {
      leastRecentFirst.remove(leastRecentFirst.keySet().iterator().next());
    }
    journal.put(
        TOPIC, "all", new Saved(List.copyOf(leastRecentFirst.values()), slowdowns.snapshot()));
  }

  private Optional<Long> onOneNode(JobSpec gang) {
    return Optional.ofNullable(gang.estimate())
        .map(given -> Math.max(1, given.toMillis()))
        .or(() -> Optional.ofNullable(leastRecentFirst.get(kindOf(gang))).map(Usual::millis));
  }

  private static String kindOf(JobSpec gang) {
    return JobKind.of(gang).narrow() + "x" + gang.worldSize();
  }
}
