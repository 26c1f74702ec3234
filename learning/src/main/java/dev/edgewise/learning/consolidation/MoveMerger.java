package dev.edgewise.learning.consolidation;

import java.util.ArrayList;
import java.util.List;

/** Joins two moves of one VM, which a plan has if it drains a host that it has just filled. */
final class MoveMerger {
  private MoveMerger() {}

  /** Returns moves with the same outcome. A detour stays if memory allows no direct way. */
  static List<Move> removed(Cluster cluster, int[] start, List<Move> moves) {
    List<Move> direct = new ArrayList<>();
    for (Move move : moves) {
      int earlier = direct.stream().map(Move::vm).toList().lastIndexOf(move.vm());
      direct.add(move);
      if (earlier >= 0) {
        direct = joined(cluster, start, direct, earlier);
      }
    }
    return List.copyOf(direct);
  }

  /** Joins the last move with the earlier one, at the first place where that fits. */
  private static List<Move> joined(Cluster cluster, int[] start, List<Move> moves, int earlier) {
    int last = moves.size() - 1;
    Move whole = new Move(moves.get(last).vm(), moves.get(earlier).from(), moves.get(last).to());
    for (int place = earlier; place < last; place++) {
      List<Move> shorter = new ArrayList<>(moves.subList(0, last));
      shorter.remove(earlier);
      if (whole.from() != whole.to()) {
        shorter.add(place, whole);
      }
      if (fit(cluster, start, shorter)) {
        return shorter;
      }
    }
    return moves;
  }

  private static boolean fit(Cluster cluster, int[] start, List<Move> moves) {
    long[] used = new long[cluster.hosts().size()];
    for (int vm = 0; vm < start.length; vm++) {
      used[start[vm]] += cluster.vms().get(vm).memory();
    }
    for (Move move : moves) {
      long memory = cluster.vms().get(move.vm()).memory();
      used[move.from()] -= memory;
      used[move.to()] += memory;
      if (used[move.to()] > cluster.hosts().get(move.to()).memory()) {
        return false;
      }
    }
    return true;
  }
}
