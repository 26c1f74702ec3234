package dev.edgewise.algorithms.spin;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.function.DoubleSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Plays plans out on sampled run times. Every plan meets the same samples. */
final class PlanEvaluator {
  private static final int SAMPLES = 6;

  /** A sampled time is the estimate, off by up to this share either way. */
  private static final double ERROR = 0.3;

  /** Past about this many devices looked at, the samples so far have to do. */
  private static final long MAX_WORK = 2_000_000;

  private record Hold(DeviceSet devices, double until) {}

  /** The sum of the gangs' ends breaks ties, as when one long run sets the makespan. */
  private record Score(double makespan, double sumOfEnds) {
    Score plus(Score other) {
      return new Score(makespan + other.makespan, sumOfEnds + other.sumOfEnds);
    }
  }

  private record Run(Claim claim, int width, double error) {}

  private record Sample(Map<Waiting, Double> errors, PriorityQueue<Hold> holds, double lastEnd) {}

  private static final Comparator<Score> BETTER =
      Comparator.comparingDouble(Score::makespan).thenComparingDouble(Score::sumOfEnds);
  private static final Comparator<Hold> SOONEST = Comparator.comparingDouble(Hold::until);

  private final List<Waiting> gangs;
  private final BitSet freeAtFirst = new BitSet();
  private final List<Hold> busy = new ArrayList<>();
  private final int workToLook;
  private long work;

  PlanEvaluator(List<Waiting> gangs, long[] busyFor) {
    this.gangs = gangs;
    // Looking for a placement costs a little for every device, free or not.
    this.workToLook = busyFor.length / 16;
    IntStream.range(0, busyFor.length)
        .boxed()
        .collect(
            Collectors.groupingBy(device -> busyFor[device], TreeMap::new, Collectors.toList()))
        .forEach(
            (time, devices) -> {
              if (time == 0) {
                devices.forEach(freeAtFirst::set);
              } else {
                busy.add(
                    new Hold(
                        DeviceSet.of(devices.stream().mapToInt(device -> device).toArray()),
                        time.doubleValue()));
              }
            });
  }

  /**
   * The plan with the least mean makespan, and the earlier on a tie. If one sample is already too
   * much work, the last plans go untried.
   */
  List<Claim> best(List<List<Claim>> plans, RandomGenerator random) {
    List<Score> totals = new ArrayList<>();
    Sample unbiased = sample(() -> 1);
    while (totals.size() < plans.size() && work < 2 * MAX_WORK) {
      totals.add(play(plans.get(totals.size()), unbiased));
    }
    for (int samples = 1; samples < SAMPLES && work < MAX_WORK; samples++) {
      Sample sample = sample(() -> random.nextDouble(1 - ERROR, 1 + ERROR));
      for (int plan = 0; plan < totals.size(); plan++) {
        totals.set(plan, totals.get(plan).plus(play(plans.get(plan), sample)));
      }
    }
    return plans.get(totals.indexOf(Collections.min(totals, BETTER)));
  }

  private Sample sample(DoubleSupplier error) {
    Map<Waiting, Double> errors = new HashMap<>();
    gangs.forEach(waiting -> errors.put(waiting, error.getAsDouble()));
    PriorityQueue<Hold> holds = new PriorityQueue<>(SOONEST);
    busy.forEach(hold -> holds.add(new Hold(hold.devices(), hold.until() * error.getAsDouble())));
    return new Sample(errors, holds, holds.stream().mapToDouble(Hold::until).max().orElse(0));
  }

  private Score play(List<Claim> plan, Sample sample) {
    Run[] runs =
        plan.stream()
            .map(
                claim ->
                    new Run(
                        claim,
                        claim.waiting().gang.width(),
                        requireNonNull(sample.errors().get(claim.waiting()))))
            .toArray(Run[]::new);
    PriorityQueue<Hold> holds = new PriorityQueue<>(sample.holds());
    BitSet free = (BitSet) freeAtFirst.clone();
    int freeCount = free.cardinality();
    double now = 0;
    double makespan = sample.lastEnd();
    double sumOfEnds = 0;
    int waiting = runs.length;
    while (true) {
      int kept = 0;
      for (int position = 0; position < waiting; position++) {
        Run run = runs[position];
        Placement placement = null;
        if (run.width() <= freeCount) {
          work += freeCount + workToLook;
          placement = run.claim().pick(free);
        }
        if (placement == null) {
          runs[kept++] = run;
        } else {
          double end = now + run.error() * placement.estimate();
          holds.add(new Hold(placement.devices(), end));
          placement.devices().mark(free, false);
          freeCount -= placement.devices().size();
          makespan = Math.max(makespan, end);
          sumOfEnds += end;
        }
      }
      waiting = kept;
      if (waiting == 0) {
        return new Score(makespan, sumOfEnds);
      }
      now = holds.element().until();
      while (!holds.isEmpty() && holds.element().until() <= now) {
        DeviceSet freed = holds.remove().devices();
        freed.mark(free, true);
        freeCount += freed.size();
      }
    }
  }
}
