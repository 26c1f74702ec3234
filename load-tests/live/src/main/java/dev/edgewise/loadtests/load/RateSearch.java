package dev.edgewise.loadtests.load;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Finds the highest rate that holds a latency target: by doubling or halving, and then bisecting.
 */
public final class RateSearch {
  private static final int MAX_TRIALS = 16;
  private static final double CLOSE_ENOUGH = 1.1;

  public record Trial(double offered, boolean held, Measurement measured) {}

  /** Runs the load at one rate. */
  public interface Attempt {
    Measurement at(double rate) throws InterruptedException;
  }

  private RateSearch() {}

  public static List<Trial> run(double firstRate, double p99Ms, Attempt attempt)
      throws InterruptedException {
    List<Trial> trials = new ArrayList<>();
    double holds = 0;
    double fails = Double.POSITIVE_INFINITY;
    for (double rate = firstRate;
        trials.size() < MAX_TRIALS
            && fails > holds * CLOSE_ENOUGH
            && rate <= Arrivals.MAX_RATE
            && (holds > 0 || rate >= firstRate / 16);
        rate = Double.isInfinite(fails) ? 2 * holds : (holds + fails) / 2) {
      Measurement measured = attempt.at(rate);
      boolean held =
          measured.succeeded() > 0 && measured.failed() == 0 && measured.latencyMs().p99() <= p99Ms;
      trials.add(new Trial(rate, held, measured));
      holds = held ? rate : holds;
      fails = held ? fails : rate;
    }
    return trials;
  }

  public static Optional<Trial> best(List<Trial> trials) {
    return trials.stream().filter(Trial::held).max(Comparator.comparingDouble(Trial::offered));
  }
}
