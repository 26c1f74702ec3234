package dev.edgewise.learning.forecast;

import java.util.List;
import java.util.stream.Stream;

/**
 * Runs every {@link Member} on one series and answers with the one that has erred least of late, as
 * the Network Weather Service does. Its memory is constant. Before the first sample it says zero.
 */
public final class Ensemble {
  private static final double LARGEST_SAMPLE = 1e19;

  /** Old errors fade, so that another member can take the lead when the series changes. */
  private static final double DECAY = 0.99;

  private static final class Candidate {
    final Member member;
    final Predictor predictor;
    double forecast;
    double squaredErrors;

    Candidate(Member member) {
      this.member = member;
      this.predictor = member.newPredictor();
    }
  }

  private final Recent recent = new Recent();
  private final List<Candidate> candidates =
      Stream.of(Member.values()).map(Candidate::new).toList();
  private Candidate leader = candidates.get(0);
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
    for (Candidate candidate : candidates) {
      candidate.forecast = candidate.predictor.next(recent);
    }
  }

  /** Returns the leader's forecast, with its root-mean-square error as the deviation. */
  public Prediction predict() {
    return predict(leader);
  }

  Prediction predict(Member member) {
    return predict(
        candidates.stream().filter(each -> each.member == member).findAny().orElseThrow());
  }

  /** Returns every member's forecast, in the order of {@link Member}. */
  public double[] forecasts() {
    return candidates.stream().mapToDouble(candidate -> candidate.forecast).toArray();
  }

  Member leader() {
    return leader.member;
  }

  Recent recent() {
    return recent;
  }

  private Prediction predict(Candidate candidate) {
    return new Prediction(
        candidate.forecast, Math.sqrt(candidate.squaredErrors / Math.max(1, errorsCounted)));
  }

  private void score(double sample) {
    errorsCounted = errorsCounted * DECAY + 1;
    leader = candidates.get(0);
    for (Candidate candidate : candidates) {
      double error = sample - candidate.forecast;
      candidate.squaredErrors = candidate.squaredErrors * DECAY + error * error;
      if (candidate.squaredErrors < leader.squaredErrors) {
        leader = candidate;
      }
    }
  }
}
