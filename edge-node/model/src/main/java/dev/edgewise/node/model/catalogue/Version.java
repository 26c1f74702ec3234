package dev.edgewise.node.model.catalogue;

import java.time.Instant;
import java.util.Comparator;

/**
 * Names one put into a {@link Catalogue}.
 *
 * @param store the journal of the node that took it
 * @param putAt decides only between puts that did not know of each other
 */
public record Version(String store, long number, Instant putAt) {
  public static final Comparator<Version> ORDER =
      Comparator.comparing(Version::putAt)
          .thenComparing(Version::store)
          .thenComparingLong(Version::number);
}
