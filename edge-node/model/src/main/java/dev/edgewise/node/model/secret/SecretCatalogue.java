package dev.edgewise.node.model.secret;

import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The names of one tenant's secrets, without their values. Every node has a copy, and copies that
 * are merged in any order end up equal.
 *
 * @param seen for each journal, how many of its puts this copy has taken into account
 * @param entries by name
 */
public record SecretCatalogue(String tenant, Map<String, Long> seen, List<Entry> entries) {
  /* This is an observed-remove set without tombstones (Bieniusa and others, "An optimized
   * conflict-free replicated set", 2012). A put that a copy has seen and does not list was replaced
   * or removed. So an old value cannot come back, however long its holder was away, and a removal
   * leaves nothing behind. */

  /**
   * Names one put.
   *
   * @param store the journal of the node that took it
   * @param putAt decides only between puts that did not know of each other
   */
  public record Version(String store, long number, Instant putAt) {}

  /**
   * A secret.
   *
   * @param keeper the node that must not leave without handing the value on
   * @param moves how often the keeper has changed
   */
  public record Entry(String name, Version version, String keeper, int moves) {}

  private static final Comparator<Entry> PRECEDENCE =
      Comparator.comparing((Entry entry) -> entry.version().putAt())
          .thenComparing(entry -> entry.version().store())
          .thenComparingLong(entry -> entry.version().number())
          .thenComparingInt(Entry::moves)
          .thenComparing(Entry::keeper);

  public SecretCatalogue {
    // In one order, so that equal catalogues have equal bytes.
    seen = Collections.unmodifiableMap(new TreeMap<>(seen));
    entries = entries.stream().sorted(Comparator.comparing(Entry::name)).toList();
  }

  public static SecretCatalogue empty(String tenant) {
    return new SecretCatalogue(tenant, Map.of(), List.of());
  }

  public Optional<Entry> find(String name) {
    return entries.stream().filter(entry -> entry.name().equals(name)).findFirst();
  }

  public boolean lists(String name, Version version) {
    return find(name).filter(entry -> entry.version().equals(version)).isPresent();
  }

  public boolean hasSeen(Version version) {
    return version.number() <= seen.getOrDefault(version.store(), 0L);
  }

  public Version nextVersion(String store, Instant now) {
    return new Version(store, seen.getOrDefault(store, 0L) + 1, now);
  }

  /** Returns it with the entry in place of any of that name. */
  public SecretCatalogue with(Entry entry) {
    Map<String, Long> counts = new HashMap<>(seen);
    counts.merge(entry.version().store(), entry.version().number(), Math::max);
    return new SecretCatalogue(
        tenant,
        counts,
        Stream.concat(without(entry.name()).entries.stream(), Stream.of(entry)).toList());
  }

  public SecretCatalogue without(String name) {
    return new SecretCatalogue(
        tenant, seen, entries.stream().filter(entry -> !entry.name().equals(name)).toList());
  }

  public SecretCatalogue merge(SecretCatalogue other) {
    Map<String, Long> counts = new HashMap<>(seen);
    other.seen.forEach((store, count) -> counts.merge(store, count, Math::max));
    Map<String, Entry> byName =
        Stream.concat(notDroppedBy(other), other.notDroppedBy(this))
            .collect(
                Collectors.toMap(Entry::name, entry -> entry, BinaryOperator.maxBy(PRECEDENCE)));
    return new SecretCatalogue(tenant, counts, List.copyOf(byName.values()));
  }

  private Stream<Entry> notDroppedBy(SecretCatalogue other) {
    Set<Version> listed = other.entries.stream().map(Entry::version).collect(Collectors.toSet());
    return entries.stream()
        .filter(entry -> listed.contains(entry.version()) || !other.hasSeen(entry.version()));
  }
}
