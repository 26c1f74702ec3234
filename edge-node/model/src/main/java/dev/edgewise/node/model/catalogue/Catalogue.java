package dev.edgewise.node.model.catalogue;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One tenant's named things of one kind. Every node has a copy, and copies that are merged in any
 * order end up equal.
 *
 * @param <E> an entry
 * @param <C> the implementing type
 */
public interface Catalogue<E extends Catalogue.Item, C extends Catalogue<E, C>> {
  /* This is an observed-remove set without tombstones (Bieniusa and others, "An optimized
   * conflict-free replicated set", 2012). A put that a copy has seen and does not list was replaced
   * or removed. So an old entry cannot come back, however long its holder was away, and a removal
   * leaves nothing behind. */

  /** What every entry has. */
  interface Item {
    String name();

    Version version();
  }

  String tenant();

  /** Returns, for each journal, how many of its puts this copy has taken into account. */
  Map<String, Long> seen();

  /** Returns them by name. */
  List<E> entries();

  /** Returns the tenant's catalogue with these contents. */
  C holding(Map<String, Long> seen, List<E> entries);

  /** Orders entries of one name that did not know of each other. The greatest stays. */
  Comparator<E> precedence();

  default Optional<E> find(String name) {
    return entries().stream().filter(entry -> entry.name().equals(name)).findFirst();
  }

  default boolean lists(String name, Version version) {
    return find(name).filter(entry -> entry.version().equals(version)).isPresent();
  }

  default boolean hasSeen(Version version) {
    return version.number() <= seen().getOrDefault(version.store(), 0L);
  }

  default Version nextVersion(String store, Instant now) {
    return new Version(
        store, seen().getOrDefault(store, 0L) + 1, now.truncatedTo(ChronoUnit.MILLIS));
  }

  /** Returns it with the entry in place of any of that name. */
  default C with(E entry) {
    Map<String, Long> counts = new HashMap<>(seen());
    counts.merge(entry.version().store(), entry.version().number(), Math::max);
    return holding(
        counts, Stream.concat(without(entry.name()).entries().stream(), Stream.of(entry)).toList());
  }

  default C without(String name) {
    return holding(seen(), entries().stream().filter(entry -> !entry.name().equals(name)).toList());
  }

  default C merge(C other) {
    Map<String, Long> counts = new HashMap<>(seen());
    other.seen().forEach((store, count) -> counts.merge(store, count, Math::max));
    Map<String, E> byName =
        Stream.concat(notDropped(this, other), notDropped(other, this))
            .collect(
                Collectors.toMap(Item::name, entry -> entry, BinaryOperator.maxBy(precedence())));
    return holding(counts, List.copyOf(byName.values()));
  }

  private Stream<E> notDropped(Catalogue<E, C> of, Catalogue<E, C> by) {
    Set<Version> listed = by.entries().stream().map(Item::version).collect(Collectors.toSet());
    return of.entries().stream()
        .filter(entry -> listed.contains(entry.version()) || !by.hasSeen(entry.version()));
  }
}
