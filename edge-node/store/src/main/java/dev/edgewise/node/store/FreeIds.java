package dev.edgewise.node.store;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Ranges of job ids that the journal is known not to have. A client's ids rise, so most new ones
 * need no trip to the disk before they are written. On the node's loop.
 */
final class FreeIds {
  private static final int MAX_GAPS = 256;
  private static final String PAST_EVERY_ID = String.valueOf(Character.MAX_VALUE);

  /** Each gap's lower end, and its upper. Neither end is in it, and no two gaps overlap. */
  private final NavigableMap<String, String> gaps = new TreeMap<>();

  private final NavigableSet<String> unwritten = new TreeSet<>();
  private int unnamedWrites;

  boolean contains(String tenant, String id) {
    return gapAround(name(tenant, id)) != null;
  }

  /** Takes what a read found: no job from this id up to the next one, if there is a next. */
  void learn(String tenant, String id, @Nullable String next) {
    String from = name(tenant, id);
    String to = name(tenant, requireNonNullElse(next, PAST_EVERY_ID));
    if (unnamedWrites == 0 && from.compareTo(to) < 0 && gapAround(from) == null) {
      if (gaps.size() >= MAX_GAPS) {
        gaps.clear();
      }
      // The read may have come before writes that are still on their way.
      String lastUnwritten = unwritten.subSet(from, true, to, false).lower(to);
      gaps.subMap(from, true, to, false).clear();
      gaps.put(requireNonNullElse(lastUnwritten, from), to);
    }
  }

  /** Notes a write. Run the result once that has succeeded or failed. */
  Runnable take(String tenant, String id) {
    String name = name(tenant, id);
    Map.Entry<String, String> gap = gapAround(name);
    if (gap != null) {
      gaps.remove(gap.getKey());
      gaps.put(name, gap.getValue());
    }
    unwritten.add(name);
    return () -> unwritten.remove(name);
  }

  /** Like {@link #take}, for a write that chooses its ids itself. */
  Runnable takeAny() {
    gaps.clear();
    unnamedWrites++;
    return () -> unnamedWrites--;
  }

  private Map.@Nullable Entry<String, String> gapAround(String name) {
    Map.Entry<String, String> below = gaps.lowerEntry(name);
    return below != null && name.compareTo(below.getValue()) < 0 ? below : null;
  }

  // Ids are ASCII, so Java orders them as SQLite does.
  private static String name(String tenant, String id) {
    return tenant + '\0' + id;
  }
}
