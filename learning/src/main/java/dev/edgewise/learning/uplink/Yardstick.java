package dev.edgewise.learning.uplink;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Collectors;

/**
 * What the best policy that knows the statistics, but not the future, costs in the long run. A
 * finite run can fall below it by luck.
 *
 * @param isOptimum whether the bound is also the optimum, to within 0.001 for each pico
 */
public record Yardstick(double lowerBound, boolean isOptimum) {
  private static final long WORK = 10_000_000_000L;
  private static final int PRICES_TRIED = 16;
  private static final int MOST_DOUBLINGS = 30;
  private static final double GOLDEN = (Math.sqrt(5) - 1) / 2;

  /** Returns why the scenario has no yardstick, if it has none. */
  public static Optional<String> obstacle(Scenario scenario) {
    if (!scenario.isIndependent()) {
      return Optional.of("recorded channels are not independent from slot to slot");
    }
    return scenario.picos().stream()
            .allMatch(pico -> ValueIteration.states(pico) <= ValueIteration.MAX_STATES)
        ? Optional.empty()
        : Optional.of("a pico has more than " + ValueIteration.MAX_STATES + " states");
  }

  /** Solves each pico exactly, with a price on joint detection where the picos compete for it. */
  public static Optional<Yardstick> of(Scenario scenario) {
    if (obstacle(scenario).isPresent()) {
      return Optional.empty();
    }
    Relaxation relaxation = new Relaxation(scenario);
    if (areApart(scenario)) {
      return Optional.of(
          relaxation.at(scenario.permits() == 0 ? Double.POSITIVE_INFINITY : 0, WORK));
    }
    double bound =
        greatest(
            price ->
                relaxation.at(price, WORK / PRICES_TRIED).lowerBound()
                    - price * scenario.permits());
    return Optional.of(new Yardstick(bound, false));
  }

  /**
   * Returns at least the long-run cost of controllers that stop learning now, if that can be solved
   * to within 0.001 a pico.
   */
  public static OptionalDouble frozenCost(Scenario scenario, List<Controller> controllers) {
    if (obstacle(scenario).isPresent() || !areApart(scenario)) {
      return OptionalDouble.empty();
    }
    double cost = 0;
    for (int pico = 0; pico < controllers.size(); pico++) {
      Optional<ValueIteration.Bracket> solved =
          new ValueIteration(scenario.stations().get(pico))
              .evaluate(
                  controllers.get(pico), scenario.permits() > 0, WORK / 4 / controllers.size())
              .filter(ValueIteration.Bracket::isTight);
      if (solved.isEmpty()) {
        return OptionalDouble.empty();
      }
      cost += solved.get().high();
    }
    return OptionalDouble.of(cost);
  }

  private static boolean areApart(Scenario scenario) {
    return scenario.permits() == 0 || scenario.permits() >= scenario.stations().size();
  }

  /** Golden-section search of a concave function. Every price gives a valid bound. */
  private static double greatest(DoubleUnaryOperator bound) {
    double best = bound.applyAsDouble(0);
    double high = 1;
    for (int doubling = 0; doubling < MOST_DOUBLINGS; doubling++) {
      double found = bound.applyAsDouble(high);
      if (found <= best) {
        break;
      }
      best = found;
      high *= 2;
    }
    double low = 0;
    double inner = GOLDEN * high;
    double atInner = bound.applyAsDouble(inner);
    for (int tried = 0; tried < PRICES_TRIED; tried++) {
      double mirror = low + high - inner;
      double atMirror = bound.applyAsDouble(mirror);
      double worse = atMirror > atInner ? inner : mirror;
      if (atMirror > atInner) {
        inner = mirror;
        atInner = atMirror;
      }
      if (worse < inner) {
        low = worse;
      } else {
        high = worse;
      }
    }
    return Math.max(best, atInner);
  }

  /** The picos with no cap between them. Those of one kind are solved once. */
  private static final class Relaxation {
    private final Map<ValueIteration, Long> counts = new LinkedHashMap<>();

    Relaxation(Scenario scenario) {
      scenario.stations().stream()
          .collect(
              Collectors.groupingBy(station -> station, LinkedHashMap::new, Collectors.counting()))
          .forEach((station, count) -> counts.put(new ValueIteration(station), count));
    }

    Yardstick at(double price, long work) {
      double sum = 0;
      boolean tight = true;
      for (Map.Entry<ValueIteration, Long> kind : counts.entrySet()) {
        ValueIteration.Bracket bracket = kind.getKey().optimum(price, work / counts.size());
        sum += kind.getValue().doubleValue() * Math.max(0, bracket.low());
        tight &= bracket.isTight();
      }
      return new Yardstick(sum, tight);
    }
  }
}
