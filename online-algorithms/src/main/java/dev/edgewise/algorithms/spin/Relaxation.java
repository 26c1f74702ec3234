package dev.edgewise.algorithms.spin;

import dev.edgewise.algorithms.spin.lp.LoadProgram;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * SPIN's linear program for one batch, solved. Each gang is split over its placements in shares x.
 * The peak (lambda* in the paper) is the least for which no device carries more, and no placement
 * with a share is longer. Among such splits this one uses the least device time.
 *
 * <p>The paper first divides each estimate by the largest error. That changes no share, so it is
 * left out.
 */
record Relaxation(double peak, List<Waiting> batch, List<Share> shares) {
  private static final int MIN_PLACEMENT_CAP = 24;

  /** Small enough only to break ties, in favour of devices that come free sooner. */
  private static final double COST_OF_WAITING = 1e-3;

  /** Of the gang at this position in the batch. */
  record Share(int gang, Placement placement, double fraction) {}

  private record Option(int gang, Placement placement) {}

  static Relaxation solve(List<Waiting> batch, long[] load) {
    int cap = Math.max(MIN_PLACEMENT_CAP, 2 * batch.size());
    List<Option> options = new ArrayList<>();
    List<Share> earliest = new ArrayList<>();
    long least = 0;
    for (int gang = 0; gang < batch.size(); gang++) {
      List<Placement> placements = batch.get(gang).gang.placements(load, cap);
      for (Placement placement : placements) {
        options.add(new Option(gang, placement));
      }
      earliest.add(new Share(gang, placements.get(0), 1));
      least =
          Math.max(least, placements.stream().mapToLong(Placement::estimate).min().orElseThrow());
    }
    // Should the solver fail on awkward numbers, gangs must still run.
    return search(batch, options, least, load)
        .orElse(new Relaxation(Double.POSITIVE_INFINITY, batch, earliest));
  }

  /** Draws a placement for each gang, with its share as the probability; larger shares first. */
  List<Claim> round(RandomGenerator random) {
    return IntStream.range(0, batch.size())
        .mapToObj(gang -> draw(gang, random.nextDouble()))
        .sorted(Comparator.comparingDouble(Share::fraction).reversed())
        .map(share -> new Claim(batch.get(share.gang()), share.placement(), 0))
        .toList();
  }

  private Share draw(int gang, double point) {
    List<Share> own = shares.stream().filter(share -> share.gang() == gang).toList();
    double reached = 0;
    for (Share share : own) {
      reached += share.fraction();
      if (point < reached) {
        return share;
      }
    }
    return own.get(own.size() - 1);
  }

  /**
   * Bisects for the longest placement to admit. Admitting longer ones lowers the load, but the peak
   * cannot be less than the longest that is admitted.
   */
  private static Optional<Relaxation> search(
      List<Waiting> batch, List<Option> options, long least, long[] load) {
    long[] lengths =
        options.stream()
            .mapToLong(option -> option.placement().estimate())
            .filter(length -> length >= least)
            .distinct()
            .sorted()
            .toArray();
    int low = 0;
    int high = lengths.length - 1;
    double peak = Double.POSITIVE_INFINITY;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      Optional<LoadProgram.Peak> solved =
          program(upTo((double) lengths[middle], options), load).leastPeak();
      if (solved.isEmpty()) {
        return Optional.empty();
      }
      double value = solved.get().value();
      peak = Math.min(peak, Math.max(value, (double) lengths[middle]));
      if (value <= lengths[middle]) {
        high = middle - 1;
      } else {
        low = middle + 1;
      }
    }
    return split(batch, upTo(peak, options), load, peak);
  }

  private static Optional<Relaxation> split(
      List<Waiting> batch, List<Option> options, long[] load, double peak) {
    double[] costs =
        options.stream()
            .map(Option::placement)
            .mapToDouble(
                each ->
                    each.devices().size()
                        * (each.estimate() + COST_OF_WAITING * each.devices().latest(load)))
            .toArray();
    return program(options, load)
        .cheapest(peak, costs)
        .map(
            fractions ->
                new Relaxation(
                    peak,
                    batch,
                    IntStream.range(0, options.size())
                        .filter(option -> fractions[option] > 0)
                        .mapToObj(
                            option ->
                                new Share(
                                    options.get(option).gang(),
                                    options.get(option).placement(),
                                    fractions[option]))
                        .toList()));
  }

  private static List<Option> upTo(double length, List<Option> options) {
    return options.stream().filter(option -> option.placement().estimate() <= length).toList();
  }

  private static LoadProgram program(List<Option> options, long[] load) {
    LoadProgram program = new LoadProgram(load);
    for (Option option : options) {
      int column = program.addOption(option.gang());
      option.placement().devices().stream()
          .forEach(
              device -> program.addLoad(column, device, (double) option.placement().estimate()));
    }
    return program;
  }
}
