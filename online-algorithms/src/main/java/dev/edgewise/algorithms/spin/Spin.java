package dev.edgewise.algorithms.spin;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * SPIN as published (IEEE/ACM Transactions on Networking, 2021): gangs are taken in batches in
 * arrival order, and each gets one placement by rounding the batch's {@link Relaxation}.
 *
 * <p>The paper tosses its coins as placements come free. Drawing them first gives each the same
 * probability and the same proof, and no gang can run out of placements. A batch is planned only
 * once a device is idle, since until then the plan could only grow stale.
 */
final class Spin implements GangPlanner {
  /** Keeps one decision short; the host is told to ask again at once. */
  private static final int MAX_BATCHES_AT_ONCE = 4;

  private final GangSettings settings;
  private final RandomGenerator random;
  private final List<Claim> plan = new ArrayList<>();

  Spin(GangSettings settings, RandomGenerator random) {
    this.settings = settings;
    this.random = random;
  }

  @Override
  public void dispatch(Collection<Waiting> queue, Round round) {
    Claim.startAll(plan, round);
    // Enough to give every device a gang, or a large cluster would stand idle.
    int room = Math.max(WINDOW, 2 * round.busyFor().length);
    for (int batches = 0; round.freeCount() > 0 && plan.size() < room; batches++) {
      List<Waiting> batch =
          queue.stream()
              .filter(waiting -> !waiting.planned && !waiting.left)
              .limit(settings.batchSize())
              .toList();
      if (batch.isEmpty()) {
        return;
      }
      long due =
          batch.size() == settings.batchSize()
              ? round.now()
              : batch.get(0).since + settings.batchTimeout();
      if (due > round.now() || batches == MAX_BATCHES_AT_ONCE) {
        round.askAgainAt(Math.max(due, round.now()));
        return;
      }
      batch.forEach(waiting -> waiting.planned = true);
      plan.addAll(Relaxation.solve(batch, committedLoad(round)).round(random));
      Claim.startAll(plan, round);
    }
  }

  @Override
  public Wait holdsBack(Waiting waiting) {
    return Wait.because(
        waiting.planned ? Wait.Reason.AWAITS_BETTER_PLACEMENT : Wait.Reason.AWAITS_BATCH);
  }

  /** Running gangs and those of earlier batches are fixed at x = 1. */
  private long[] committedLoad(Round round) {
    long[] load = round.busyFor().clone();
    for (Claim claim : plan) {
      Placement drawn = requireNonNull(claim.drawn());
      drawn.devices().stream().forEach(device -> load[device] += drawn.estimate());
    }
    return load;
  }
}
