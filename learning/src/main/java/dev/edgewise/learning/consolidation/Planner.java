package dev.edgewise.learning.consolidation;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * MadVM's decision for one slot (Han et al., arXiv 1602.00097; our reconstruction).
 *
 * <p>The value of the joint state is approximated by a sum over the VMs, and those with the largest
 * {@link ControlUtility} move, up to the cap. Before that, {@link Resizing} settles how many hosts
 * should be awake, which no VM can see by itself.
 */
public final class Planner {
  private static final int TARGETS_TRIED = 3;

  /**
   * The moves in order, and what the next slot is expected to use without and with them.
   *
   * @param draining a host that these moves start to empty, but for the cap cannot finish
   */
  public record Plan(
      List<Move> moves, Cluster.Usage before, Cluster.Usage after, OptionalInt draining) {}

  private final Cluster cluster;
  private final TrialPlacement draft;
  private OptionalInt draining = OptionalInt.empty();

  private Planner(Cluster cluster, List<Chain> chains, double drift, int[] placement) {
    this.cluster = cluster;
    this.draft = new TrialPlacement(new DemandForecast(cluster, chains, drift), placement);
  }

  /** Takes each VM's chain and {@link Drift#weight}. Every move fits in memory when it is made. */
  public static Plan plan(Cluster cluster, List<Chain> chains, double drift, int[] placement) {
    Planner planner = new Planner(cluster, chains, drift, placement);
    Cluster.Usage before = planner.draft.nextSlot();
    planner.resize();
    planner.moveByUtility(host -> true, 0);
    return new Plan(
        MoveMerger.removed(cluster, placement, planner.draft.movesSince(0)),
        before,
        planner.draft.nextSlot(),
        planner.draining);
  }

  /** Returns the demand that a plan expects of each VM in the next slot. */
  public static double[] expectedDemand(List<Vm> vms, List<Chain> chains, double drift) {
    DemandForecast forecast =
        new DemandForecast(new Cluster(List.of(), vms, 0, 0, 0), chains, drift);
    return Stream.of(forecast.means).mapToDouble(bySlot -> bySlot[0]).toArray();
  }

  private int movesLeft() {
    return cluster.maxMoves() - draft.moveCount();
  }

  private void resize() {
    boolean relieved = false;
    while (movesLeft() > 0) {
      Optional<Resizing.Choice> best = Resizing.best(draft);
      if (best.isEmpty()) {
        return;
      }
      Resizing.Choice choice = best.get();
      if (choice.drains() && draft.count(choice.host()) > movesLeft() && !relieved) {
        // A drain that takes several slots must not keep an overloaded host waiting.
        relieved = true;
        moveByUtility(
            host -> host != choice.host(), cluster.hosts().get(choice.host()).wakingWatts());
        continue;
      }
      choice.moves().stream().limit(movesLeft()).forEach(move -> draft.move(move.vm(), move.to()));
      if (choice.drains() && draft.count(choice.host()) > 0) {
        draining = OptionalInt.of(choice.host());
      }
    }
  }

  private void moveByUtility(IntPredicate open, double leastGain) {
    if (movesLeft() == 0) {
      return;
    }
    int[] byRoom = awakeByRoom(open);
    Queue<ControlUtility> queue =
        new PriorityQueue<>(
            Comparator.comparingDouble(ControlUtility::gain)
                .reversed()
                .thenComparingInt(ControlUtility::vm));
    for (int vm = 0; vm < cluster.vms().size(); vm++) {
      utility(vm, byRoom, leastGain).ifPresent(queue::add);
    }
    while (movesLeft() > 0 && !queue.isEmpty()) {
      // Worked out afresh, or two VMs would take the same gap.
      Optional<ControlUtility> fresh = utility(queue.remove().vm(), byRoom, leastGain);
      if (fresh.isEmpty()) {
        continue;
      }
      if (queue.isEmpty() || fresh.get().gain() >= queue.element().gain()) {
        draft.move(fresh.get().vm(), fresh.get().to());
        byRoom = awakeByRoom(open);
      } else {
        queue.add(fresh.get());
      }
    }
  }

  private int[] awakeByRoom(IntPredicate open) {
    return draft.roomiest(draft.awake().filter(open), Integer.MAX_VALUE);
  }

  private Optional<ControlUtility> utility(int vm, int[] byRoom, double leastGain) {
    int[] targets =
        IntStream.of(byRoom).filter(host -> draft.allows(vm, host)).limit(TARGETS_TRIED).toArray();
    return targets.length == 0
        ? Optional.empty()
        : Optional.of(ControlUtility.of(draft, vm, targets))
            .filter(move -> move.gain() > leastGain + 1e-6);
  }
}
