package dev.edgewise.node.core.learning;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.learning.forecast.Outlook;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * How a job's run time follows from what nodes have learned: a figure is kept under a key, and the
 * job takes that figure times its size.
 *
 * @param keys the most telling first
 * @param size its estimate in seconds, else its units if it is part of a batch, else 1
 * @param guessMicros its run time at speed 1 while nothing is learned
 * @param leastRuns how many runs a learned figure needs to replace the guess
 */
public record RunTimeBasis(List<String> keys, double size, double guessMicros, int leastRuns) {
  public static final int RUNS_THAT_CORRECT_AN_ESTIMATE = 5;

  private static final double SECOND_MICROS = 1_000_000;

  /** For a kind that no node has run. Overruns raise it, and the first run replaces it. */
  private static final double UNKNOWN_MICROS = SECOND_MICROS;

  private static final int MAX_UNITS_GUESSED = 60;

  /** A year: queues add up forecasts, which must not overflow. */
  private static final long MAX_MICROS = 365 * 86_400_000_000L;

  public static RunTimeBasis of(JobSpec job, JobKind kind) {
    OptionalLong units = Batch.unitsOf(job);
    if (job.estimate() != null) {
      long micros = Durations.toMicros(job.estimate());
      // By powers of four, since the start-up that doubles a short job is nothing to a long one.
      String sizeClass = units.isPresent() ? "part" : "" + Long.numberOfLeadingZeros(micros) / 2;
      return new RunTimeBasis(
          List.of(kind.narrow() + "/" + sizeClass),
          (double) micros / SECOND_MICROS,
          (double) micros,
          RUNS_THAT_CORRECT_AN_ESTIMATE);
    }
    if (units.isPresent()) {
      double size = (double) units.getAsLong();
      return new RunTimeBasis(
          List.of(kind.narrow() + "/unit"),
          size,
          Math.min(size, MAX_UNITS_GUESSED) * UNKNOWN_MICROS,
          1);
    }
    return new RunTimeBasis(
        kind.narrow().equals(kind.broad())
            ? List.of(kind.narrow())
            : List.of(kind.narrow(), kind.broad()),
        1,
        UNKNOWN_MICROS,
        1);
  }

  /** Returns the most telling key. */
  public String key() {
    return keys.get(0);
  }

  /** Returns the run time that a learned figure implies, unless it is too early to say. */
  public Optional<Outlook> runTime(Optional<Outlook> learned) {
    return learned.filter(figure -> figure.samples() >= leastRuns).map(each -> each.times(size));
  }

  /** Returns whether the runs behind a learned figure took much the same time. */
  public static boolean isSteady(Outlook learned) {
    return learned.deviation() <= learned.mean() / 2;
  }

  /** Returns the work that a queue should count for a forecast. */
  public static long workMicros(Outlook runTime, double caution) {
    return Math.max(1, Math.min(MAX_MICROS, Math.round(runTime.cautious(caution))));
  }
}
