package dev.edgewise.learning.consolidation;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Decides whether to drain a host or wake one. No single move pays for either: a host saves nothing
 * until its last VM has left, and a new one relieves little until several have come. So each choice
 * is played out in full, followed by the moves that then even out the load, and is taken if it
 * beats evening out the hosts that are awake now.
 */
final class Resizing {
  private static final int NONE = -1;
  private static final int DRAINS_TRIED = 3;
  private static final int WAKES_TRIED = 3;
  private static final int SOURCES_TRIED = 3;
  private static final int TARGETS_TRIED = 3;
  private static final double MAX_DEFERRED_SHARE = 0.9;

  /** The moves may be more than one slot allows. */
  record Choice(int host, boolean drains, List<Move> moves, double cost) {}

  private final TrialPlacement draft;
  private final Cluster cluster;
  private final int start;

  private Resizing(TrialPlacement draft) {
    this.draft = draft;
    this.cluster = draft.forecast.cluster;
    this.start = draft.moveCount();
  }

  /** Leaves the draft as it found it. */
  static Optional<Choice> best(TrialPlacement draft) {
    return new Resizing(draft).choose();
  }

  private Optional<Choice> choose() {
    List<Choice> choices = new ArrayList<>();
    evenOut(NONE);
    choices.add(close(NONE, false));
    List<Choice> drains = new ArrayList<>();
    for (int host : lightest()) {
      if (drain(host)) {
        evenOut(NONE);
        drains.add(close(host, true));
      }
      draft.rewind(start);
    }
    // Drains are compared at the full cost of their moves, so that one that is half done stays the
    // cheapest. Otherwise noise picks another host in each slot, and none is ever emptied.
    drains.stream()
        .min(Comparator.comparingDouble(drain -> drain.cost() + deferred(drain.host())))
        .ifPresent(choices::add);
    for (int host : sleepers()) {
      evenOut(host);
      if (draft.count(host) > 0) {
        choices.add(close(host, false));
      }
      draft.rewind(start);
    }
    return choices.stream()
        .min(Comparator.comparingDouble(Choice::cost))
        .filter(choice -> choice.host() != NONE);
  }

  /** The hosts to try draining: those that take the fewest moves for the power that they save. */
  private int[] lightest() {
    return Ranking.first(
        draft
            .awake()
            .filter(
                host -> draft.on(host).stream().noneMatch(vm -> cluster.vms().get(vm).pinned())),
        host -> draft.count(host) / wakingCost(host),
        DRAINS_TRIED);
  }

  /** The hosts to try waking: one of each kind, the cheapest for their capacity first. */
  private int[] sleepers() {
    Set<Host> kinds = new HashSet<>();
    return Ranking.first(
        draft
            .hosts()
            .filter(host -> draft.count(host) == 0 && kinds.add(cluster.hosts().get(host))),
        host -> wakingCost(host) / cluster.hosts().get(host).capacity(),
        WAKES_TRIED);
  }

  private double wakingCost(int host) {
    return cluster.hosts().get(host).wakingWatts();
  }

  /** Moves the host's VMs, the busiest first, and returns whether all found a place. */
  private boolean drain(int host) {
    int[] others = draft.awake().filter(other -> other != host).toArray();
    IntStream residents = draft.on(host).stream().mapToInt(Integer::intValue).sorted();
    for (int vm : Ranking.all(residents, vm -> -draft.forecast.means[vm][0])) {
      int best = NONE;
      double least = Double.POSITIVE_INFINITY;
      for (int other : others) {
        double cost = draft.allows(vm, other) ? draft.costOfJoining(vm, other) : least;
        if (cost < least) {
          least = cost;
          best = other;
        }
      }
      if (best == NONE) {
        return false;
      }
      draft.move(vm, best);
    }
    return true;
  }

  /** Moves VMs from the hosts most at risk to those with most room, for as long as that pays. */
  private void evenOut(int woken) {
    int[] open = draft.hosts().filter(host -> host == woken || draft.count(host) > 0).toArray();
    for (int left = cluster.vms().size(); left > 0; left--) {
      int[] targets = draft.roomiest(IntStream.of(open), TARGETS_TRIED);
      int bestVm = NONE;
      int bestTarget = NONE;
      double most = draft.forecast.hurdle() + 1e-6;
      for (int source :
          Ranking.first(IntStream.of(open), host -> -draft.risk(host), SOURCES_TRIED)) {
        for (int vm : draft.on(source)) {
          double relief = draft.gainOfLeaving(vm);
          for (int target : targets) {
            if (relief > most && draft.allows(vm, target)) {
              double gain = relief - draft.costOfJoining(vm, target);
              if (gain > most) {
                most = gain;
                bestVm = vm;
                bestTarget = target;
              }
            }
          }
        }
      }
      if (bestVm == NONE) {
        return;
      }
      draft.move(bestVm, bestTarget);
    }
  }

  /** Prices the moves that were tried, and takes them back. */
  private Choice close(int host, boolean drains) {
    List<Move> moves = draft.movesSince(start);
    double cost = draft.cost();
    draft.rewind(start);
    return new Choice(host, drains, moves, drains ? cost - deferred(host) : cost);
  }

  /**
   * Returns the part of a drain's moving cost that is not charged, since the saving goes on beyond
   * the horizon. Without it, a host with a hundred idle VMs would never be drained.
   */
  private double deferred(int host) {
    double moving = draft.count(host) * cluster.moveCost();
    double saving =
        wakingCost(host)
            * IntStream.range(0, DemandForecast.HORIZON).mapToDouble(DemandForecast::weight).sum();
    return Math.max(0, Math.min(moving - saving / 2, MAX_DEFERRED_SHARE * moving));
  }
}
