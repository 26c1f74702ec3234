package dev.edgewise.algorithms.spin;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * Our construction on top of SPIN. It builds several plans, has {@link PlanEvaluator} play each out
 * with estimates that are off, and follows the best. SPIN's guarantee covers only the plain
 * roundings among them.
 *
 * <p>A plan covers the oldest gangs, and is made afresh once about a quarter of them have changed.
 * Gangs outside it never wait for that: they take their fastest kind of placement if one is idle.
 */
final class Portfolio implements GangPlanner {
  private static final int ROUNDINGS = 4;
  private static final int REPLAN_FRACTION = 4;

  /** How many times its least estimate a gang accepts rather than wait. */
  private static final List<Double> TOLERANCES = List.of(1.0, 1.25, Double.POSITIVE_INFINITY);

  private static final Comparator<Gang> LARGEST_FIRST =
      Comparator.comparingDouble(Gang::deviceTime).reversed();
  private static final List<Comparator<Gang>> ORDERS =
      List.of(
          LARGEST_FIRST,
          Comparator.comparingLong(Gang::shortest).reversed(),
          Comparator.comparingInt(Gang::width).thenComparingLong(Gang::shortest).reversed());

  private final int batchSize;
  private final RandomGenerator random;
  private final List<Claim> plan = new ArrayList<>();
  private int roundsSincePlanning;

  Portfolio(int batchSize, RandomGenerator random) {
    this.batchSize = batchSize;
    this.random = random;
  }

  @Override
  public void dispatch(Collection<Waiting> queue, Round round) {
    List<Waiting> window = queue.stream().filter(waiting -> !waiting.left).limit(WINDOW).toList();
    long changes =
        ++roundsSincePlanning + window.stream().filter(waiting -> !waiting.planned).count();
    if (changes * REPLAN_FRACTION >= window.size()
        && window.stream()
            .anyMatch(waiting -> round.fastestFree(waiting.gang, Long.MAX_VALUE) != null)) {
      plan.clear();
      plan.addAll(choose(window, round));
      window.forEach(waiting -> waiting.planned = true);
      roundsSincePlanning = 0;
    }
    Claim.startAll(plan, round);
    for (Iterator<Waiting> rest = queue.iterator(); rest.hasNext() && round.freeCount() > 0; ) {
      Waiting next = rest.next();
      Placement placement =
          next.planned || next.left ? null : round.fastestFree(next.gang, next.gang.shortest());
      if (placement != null) {
        round.start(next, placement);
      }
    }
  }

  @Override
  public Wait holdsBack(Waiting waiting) {
    return Wait.because(Wait.Reason.AWAITS_BETTER_PLACEMENT);
  }

  private List<Claim> choose(List<Waiting> window, Round round) {
    List<Claim> fastestOnly = ordered(tolerating(1, window), LARGEST_FIRST);
    if (allStartAtOnce(fastestOnly, round.free())) {
      return fastestOnly;
    }
    Set<List<Claim>> plans = new LinkedHashSet<>();
    for (double tolerance : TOLERANCES) {
      List<Claim> claims = tolerating(tolerance, window);
      ORDERS.forEach(order -> plans.add(ordered(claims, order)));
      // Smallest first gives the shortest waits, and wins when one long run sets the makespan.
      plans.add(ordered(claims, LARGEST_FIRST.reversed()));
    }
    // The program takes the gangs that matter most to the makespan.
    int batch = Math.min(batchSize, fastestOnly.size());
    List<Claim> others = fastestOnly.subList(batch, fastestOnly.size());
    Relaxation relaxation =
        Relaxation.solve(
            fastestOnly.stream().limit(batch).map(Claim::waiting).toList(), round.busyFor());
    for (int rounding = 0; rounding < ROUNDINGS; rounding++) {
      List<Claim> drawn = relaxation.round(random);
      plans.add(Stream.concat(drawn.stream(), others.stream()).toList());
      List<Claim> flexible =
          Stream.concat(drawn.stream().map(Portfolio::orAnyNoSlower), others.stream()).toList();
      ORDERS.forEach(order -> plans.add(ordered(flexible, order)));
    }
    return new PlanEvaluator(window, round.busyFor()).best(List.copyOf(plans), random);
  }

  /** Whether every gang can start now on its fastest placement, which no plan can beat. */
  private static boolean allStartAtOnce(List<Claim> claims, BitSet free) {
    BitSet remaining = (BitSet) free.clone();
    for (Claim claim : claims) {
      Placement placement = claim.pick(remaining);
      if (placement == null) {
        return false;
      }
      placement.devices().mark(remaining, false);
    }
    return true;
  }

  private static List<Claim> tolerating(double tolerance, List<Waiting> window) {
    return window.stream()
        .map(waiting -> new Claim(waiting, null, (long) (tolerance * waiting.gang.shortest())))
        .toList();
  }

  private static Claim orAnyNoSlower(Claim claim) {
    return new Claim(claim.waiting(), claim.drawn(), requireNonNull(claim.drawn()).estimate());
  }

  private static List<Claim> ordered(List<Claim> claims, Comparator<Gang> order) {
    return claims.stream()
        .sorted(Comparator.comparing(claim -> claim.waiting().gang, order))
        .toList();
  }
}
