package dev.edgewise.learning.consolidation;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * The baseline that reacts to the last slot. A host above 100% sheds VMs, worst host first. With
 * the moves that are left, the lightest host is drained if the others stay within 90%. It knows CPU
 * alone, and has the same cap on moves as MadVM.
 */
public final class Threshold implements Policy {
  private static final double FILL = 0.9;

  private final Cluster cluster;
  private double[] latest = new double[0];

  public Threshold(Cluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void observe(double[] utilisation) {
    latest = utilisation.clone();
  }

  @Override
  public List<Move> decide(int[] placement) {
    Round round = new Round(placement);
    round.shed();
    while (round.moves.size() < cluster.maxMoves()) {
      if (!round.drainLightest()) {
        break;
      }
    }
    return round.moves.stream().limit(cluster.maxMoves()).toList();
  }

  private final class Round {
    final List<Move> moves = new ArrayList<>();
    final int[] placement;
    final double[] loads = new double[cluster.hosts().size()];
    final int[] counts = new int[loads.length];

    Round(int[] start) {
      placement = start.clone();
      for (int vm = 0; vm < placement.length; vm++) {
        loads[placement[vm]] += demand(vm);
        counts[placement[vm]]++;
      }
    }

    void shed() {
      IntStream overloaded = hosts().filter(host -> share(host) > 1);
      for (int host : Ranking.all(overloaded, host -> -share(host))) {
        while (share(host) > 1 && counts[host] > 1 && moves.size() < cluster.maxMoves()) {
          if (!shedOne(host)) {
            break;
          }
        }
      }
    }

    /** The busiest VM that has somewhere to go, as that takes the fewest moves. */
    boolean shedOne(int host) {
      for (int vm : busiestOn(host)) {
        OptionalInt target = fullestWithRoom(vm);
        if (target.isEmpty()) {
          target = hosts().filter(other -> counts[other] == 0).findFirst();
        }
        if (target.isPresent() && demand(vm) > 0) {
          move(vm, target.getAsInt());
          return true;
        }
      }
      return false;
    }

    /** Returns false, and adds no move, unless all of its VMs fit elsewhere. */
    boolean drainLightest() {
      int before = moves.size();
      int host = Ranking.least(hosts().filter(each -> counts[each] > 0), this::share);
      for (int vm : busiestOn(host)) {
        OptionalInt target = fullestWithRoom(vm);
        if (target.isEmpty()) {
          moves.subList(before, moves.size()).clear();
          return false;
        }
        move(vm, target.getAsInt());
      }
      return true;
    }

    OptionalInt fullestWithRoom(int vm) {
      return hosts()
          .filter(host -> host != placement[vm] && counts[host] > 0)
          .filter(host -> loads[host] + demand(vm) <= FILL * cluster.hosts().get(host).capacity())
          .reduce((best, host) -> share(host) > share(best) ? host : best);
    }

    int[] busiestOn(int host) {
      return Ranking.all(
          IntStream.range(0, placement.length).filter(vm -> placement[vm] == host),
          vm -> -demand(vm));
    }

    void move(int vm, int to) {
      int from = placement[vm];
      moves.add(new Move(vm, from, to));
      placement[vm] = to;
      loads[from] -= demand(vm);
      loads[to] += demand(vm);
      counts[from]--;
      counts[to]++;
    }

    IntStream hosts() {
      return IntStream.range(0, loads.length);
    }

    double share(int host) {
      return loads[host] / cluster.hosts().get(host).capacity();
    }

    double demand(int vm) {
      return cluster.demand(vm, latest);
    }
  }
}
