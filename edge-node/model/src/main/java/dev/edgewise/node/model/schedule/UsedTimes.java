package dev.edgewise.node.model.schedule;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The times at which a schedule has fired, so that none fires again after the clock is set back.
 * They are kept as spans, and not as one latest time: a clock that was years ahead for a moment
 * would otherwise silence the schedule for years.
 *
 * @param spans by their first time
 */
public record UsedTimes(List<Span> spans) {
  public static final UsedTimes NONE = new UsedTimes(List.of());

  private static final int MAX_SPANS = 16;

  /** Both ends belong to it. */
  public record Span(Instant first, Instant last) {}

  public Optional<Span> spanAround(Instant time) {
    return spans.stream()
        .filter(span -> !time.isBefore(span.first()) && !time.isAfter(span.last()))
        .findFirst();
  }

  /** Adds a time. It lengthens the span before it, if no time of the schedule lies between them. */
  public UsedTimes with(Instant time, Predicate<Instant> comesRightAfter) {
    Instant first =
        spans.stream()
            .map(Span::last)
            .filter(time::isAfter)
            .max(Comparator.naturalOrder())
            .filter(comesRightAfter)
            .orElse(time);
    return and(new UsedTimes(List.of(new Span(first, time))));
  }

  /** Past the limit, the earliest spans become one, which only ever adds times. */
  public UsedTimes and(UsedTimes other) {
    List<Span> joined = new ArrayList<>();
    for (Span span :
        Stream.concat(spans.stream(), other.spans.stream())
            .sorted(Comparator.comparing(Span::first))
            .toList()) {
      int end = joined.size() - 1;
      if (end < 0 || span.first().isAfter(joined.get(end).last())) {
        joined.add(span);
      } else if (span.last().isAfter(joined.get(end).last())) {
        joined.set(end, new Span(joined.get(end).first(), span.last()));
      }
    }
    while (joined.size() > MAX_SPANS) {
      Span earliest = joined.remove(0);
      joined.set(0, new Span(earliest.first(), joined.get(0).last()));
    }
    return new UsedTimes(List.copyOf(joined));
  }
}
