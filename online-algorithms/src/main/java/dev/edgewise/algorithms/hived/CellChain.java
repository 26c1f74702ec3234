package dev.edgewise.algorithms.hived;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The physical cells under one top type, handed out by buddy allocation. */
final class CellChain {
  /*
   * A free cell is listed whole, at the highest level at which it is free. Tenants are owed the
   * cells that they own and have not bound. The spare at a level is what is listed there, plus what
   * the spare of the level above would split into, less what is owed.
   *
   * Splitting a cell of level j for one of level k lowers the spare of levels k+1 to j by one each,
   * and no other. If nothing is listed at k to j-1, those are all positive. So the lowest listed cell
   * is always safe to take, no spare is ever negative, and every owed cell can be had. That is
   * HiveD's sharing safety. A higher cell is split only to avoid bad nodes, and only from the spare.
   */

  /** Healthy first, then where the fewest opportunistic gangs would have to go. */
  static final Comparator<CellTree> PREFERENCE =
      Comparator.<CellTree>comparingInt(cell -> cell.badDevices)
          .thenComparingInt(cell -> cell.borrowedDevices);

  final CellType type;
  final List<CellTree> tops = new ArrayList<>();
  final List<CellTree> nodes = new ArrayList<>();
  private final List<Set<CellTree>> free = new ArrayList<>();
  private final long[] owed;
  private int cells;

  CellChain(CellType type) {
    this.type = type;
    this.owed = new long[type.level() + 1];
    for (int level = 0; level < owed.length; level++) {
      free.add(new TreeSet<>(Comparator.comparingInt(cell -> cell.order)));
    }
  }

  CellTree addTop() {
    CellTree top = new CellTree(type, null);
    number(top);
    tops.add(top);
    nodes.addAll(top.nodes());
    free.get(top.level).add(top);
    return top;
  }

  void owe(int level, int count) {
    owed[level] += count;
  }

  long owed(int level) {
    return owed[level];
  }

  long spare(int level) {
    long fromAbove =
        level + 1 == owed.length ? 0 : type.at(level + 1).children() * spare(level + 1);
    return free.get(level).size() + fromAbove - owed[level];
  }

  Collection<CellTree> listed(int level) {
    return Collections.unmodifiableCollection(free.get(level));
  }

  boolean healthy() {
    return tops.stream().allMatch(top -> top.badDevices == 0);
  }

  /** Chooses a free cell for one that is owed at this level. */
  CellTree choose(int level) {
    CellTree best = null;
    for (int from = level; from < owed.length; from++) {
      if (best != null && (best.badDevices == 0 || spare(from) < 1)) {
        break;
      }
      CellTree found = preferred(free.get(from), level);
      if (found != null && (best == null || found.badDevices < best.badDevices)) {
        best = found;
      }
    }
    return requireNonNull(best, "no free cell is left for one that is owed");
  }

  /** Returns whether this cell is free, and no other owed cell depends on it. */
  boolean safeToTake(CellTree cell) {
    CellTree listed = listedAbove(cell);
    return listed != null
        && IntStream.rangeClosed(cell.level + 1, listed.level).allMatch(level -> spare(level) > 0);
  }

  boolean isFree(CellTree cell) {
    return listedAbove(cell) != null;
  }

  /** Hands out a free cell as one that was owed. */
  void take(CellTree cell) {
    split(cell);
    owed[cell.level]--;
  }

  void giveBack(CellTree cell) {
    owed[cell.level]++;
    CellTree whole = cell;
    free.get(whole.level).add(whole);
    while (whole.parent != null && free.get(whole.level).containsAll(whole.parent.children)) {
      whole.parent.children.forEach(free.get(whole.level)::remove);
      whole = whole.parent;
      free.get(whole.level).add(whole);
    }
  }

  private void split(CellTree cell) {
    if (!free.get(cell.level).remove(cell)) {
      CellTree parent = requireNonNull(cell.parent, "the cell is not free");
      split(parent);
      free.get(cell.level).addAll(parent.children);
      free.get(cell.level).remove(cell);
    }
  }

  private @Nullable CellTree listedAbove(CellTree cell) {
    if (free.get(cell.level).contains(cell)) {
      return cell;
    }
    return cell.parent == null ? null : listedAbove(cell.parent);
  }

  private static @Nullable CellTree preferred(Collection<CellTree> cells, int level) {
    CellTree best = null;
    for (CellTree cell : cells) {
      CellTree found = cell.level == level ? cell : requireNonNull(preferred(cell.children, level));
      if (best == null || PREFERENCE.compare(found, best) < 0) {
        best = found;
      }
      if (best.badDevices == 0 && best.borrowedDevices == 0) {
        break;
      }
    }
    return best;
  }

  private void number(CellTree cell) {
    cell.order = cells++;
    cell.children.forEach(this::number);
  }
}
