package dev.edgewise.api.internal.format;

import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** A set of task indices, written like {@code 0-99} or {@code 1,4,10-20:2}. It is immutable. */
public final class Indices {
  public static final long LIMIT = 1_000_000_000;
  private static final Pattern RANGE =
      Pattern.compile("(\\d{1,9})(?:\\s*-\\s*(\\d{1,9})(?:\\s*:\\s*(\\d{1,9}))?)?");

  /** Both ends are in it. */
  private record Range(long first, long last, long step) {
    long countBelow(long bound) {
      return bound <= first ? 0 : (Math.min(bound - 1, last) - first) / step + 1;
    }

    @Override
    public String toString() {
      return first == last
          ? Long.toString(first)
          : first + "-" + last + (step == 1 ? "" : ":" + step);
    }
  }

  /** By their last index. No two overlap. */
  private final NavigableMap<Long, Range> ranges = new TreeMap<>();

  private Indices() {}

  /** Reads ranges in any order. Empty text is the empty set. */
  public static Indices parse(String text) {
    Indices all = new Indices();
    for (String part : text.isEmpty() ? new String[0] : text.split(",", -1)) {
      Matcher range = RANGE.matcher(part.strip());
      if (!range.matches()) {
        throw new IllegalArgumentException(
            "array must be indices below a billion, like 0-99, 1,4,7 or 0-99:10");
      }
      long first = Long.parseLong(range.group(1));
      long last = range.group(2) == null ? first : Long.parseLong(range.group(2));
      long step = range.group(3) == null ? 1 : Long.parseLong(range.group(3));
      if (last < first || step == 0) {
        throw new IllegalArgumentException("the range " + part.strip() + " of array must rise");
      }
      all.add(new Range(first, last - (last - first) % step, step));
    }
    return all;
  }

  /** Returns those from 0 up to, and without, the count. */
  public static Indices below(long count) {
    return parse(count == 0 ? "" : "0-" + (count - 1));
  }

  public long size() {
    return countBelow(LIMIT);
  }

  public long countBelow(long bound) {
    return ranges.values().stream().mapToLong(range -> range.countBelow(bound)).sum();
  }

  public boolean contains(long index) {
    return index < LIMIT && atOrAbove(index) == index;
  }

  /** Returns the least index that is not below the bound, or {@link #LIMIT} if there is none. */
  public long atOrAbove(long bound) {
    Map.Entry<Long, Range> entry = ranges.ceilingEntry(bound);
    if (entry == null) {
      return LIMIT;
    }
    Range range = entry.getValue();
    return range.first() + range.countBelow(bound) * range.step();
  }

  /** Returns the greatest index, or 0 if there is none. */
  public long last() {
    return ranges.isEmpty() ? 0 : ranges.lastKey();
  }

  /** Returns its indices from the bound on, with others that are all below the bound. */
  public Indices from(long bound, SortedSet<Long> others) {
    Indices result = new Indices();
    others.forEach(index -> result.append(new Range(index, index, 1)));
    for (Range range : ranges.tailMap(bound, true).values()) {
      result.append(
          new Range(Math.max(range.first(), atOrAbove(bound)), range.last(), range.step()));
    }
    return result;
  }

  public LongStream stream() {
    return LongStream.iterate(atOrAbove(0), index -> index < LIMIT, index -> atOrAbove(index + 1));
  }

  @Override
  public String toString() {
    return ranges.values().stream().map(Range::toString).collect(Collectors.joining(","));
  }

  /** Adds a range above all others, as one with the last if no index lies between them. */
  private void append(Range range) {
    Range before = ranges.get(range.first() - 1);
    if (before != null && before.step() == 1 && range.step() == 1) {
      ranges.remove(before.last());
      add(new Range(before.first(), range.last(), 1));
    } else {
      add(range);
    }
  }

  private void add(Range range) {
    Map.Entry<Long, Range> above = ranges.ceilingEntry(range.first());
    if (above != null && above.getValue().first() <= range.last()) {
      throw new IllegalArgumentException(
          "the ranges %s and %s of array overlap".formatted(above.getValue(), range));
    }
    ranges.put(range.last(), range);
  }
}
