package dev.edgewise.learning.forecast;

import java.util.List;
import java.util.stream.Stream;

/**
 * Runs every {@link Member} on one series and answers with the one that has erred least of late, as
 * the Network Weather Service does. Its memory is constant. Before the first sample it says zero.
 */
public final class Ensemble {
  private static final double LARGEST_SAMPLE = 1e19;

  /** Old errors fade, so that the lead can pass when the series changes its ways. */
  private static final double DECAY = 0.99;

  private static final class Entrant {
    final Member member;
    final Predictor predictor;
    double forecast;
    double squaredErrors;

    Entrant(Member member) {
      this.member = member;
      this.predictor = member.newPredictor();
    }
  }

  private final Recent recent = new Recent();
  private final List<Entrant> entrants = Stream.of(Member.values()).map(Entrant::new).toList();
  private Entrant leader = entrants.get(0);
  private double errorsCounted;

  /** Returns false for what no clock or counter gives: a negative, absurd or undefined value. */
  static boolean isUsable(double sample) {
    return sample >= 0 && sample <= LARGEST_SAMPLE;
  }

  /** Takes the next sample, and passes over one that is negative, infinite or not a number. */
  public void observe(double sample) {
    if (!isUsable(sample)) {
      return;
    }
    if (recent.size() > 0) {
      score(sample);
    }
    recent.add(sample);
    for (Entrant entrant : entrants) {
      entrant.forecast = entrant.predictor.next(recent);
    }
  }

  /** Returns the leader's forecast, with its root-mean-square error as the deviation. */
  public Prediction predict() {
    return predict(leader);
  }

  Prediction predict(Member member) {
    return predict(entrants.stream().filter(each -> each.member == member).findAny().orElseThrow());
  }

  /** Returns every member's forecast, in the order of {@link Member}. */
  public double[] forecasts() {
    return entrants.stream().mapToDouble(entrant -> entrant.forecast).toArray();
  }

  Member leader() {
    return leader.member;
  }

  Recent recent() {
    return recent;
  }

  private Prediction predict(Entrant entrant) {
    return new Prediction(
        entrant.forecast, Math.sqrt(entrant.squaredErrors / Math.max(1, errorsCounted)));
  }

  private void score(double sample) {
    errorsCounted = errorsCounted * DECAY + 1;
    leader = entrants.get(0);
    for (Entrant entrant : entrants) {
      double error = sample - entrant.forecast;
      entrant.squaredErrors = entrant.squaredErrors * DECAY + error * error;
      if (entrant.squaredErrors < leader.squaredErrors) {
        leader = entrant;
      }
    }
  }
}
