package dev.edgewise.algorithms.ondisc.simulation;

import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import java.util.function.Consumer;

/** Collects the pieces of a run, and the response times that follow from them. */
final class Results {
  private final Instance instance;
  private final Speed speed;
  private final Consumer<Piece> schedule;
  private final long[] responses;
  private long quoted;

  Results(Instance instance, Speed speed, Consumer<Piece> schedule) {
    this.instance = instance;
    this.speed = speed;
    this.schedule = schedule;
    this.responses = new long[instance.jobs().size()];
  }

  /** Forecasts may be huge where the cost is not, so their sum stops at the largest number. */
  void accepted(Quote quote) {
    quoted += Math.min(Long.MAX_VALUE - quoted, quote.cost());
  }

  void ran(Piece piece, boolean finished) {
    schedule.accept(piece);
    if (finished) {
      Job job = instance.jobs().get(piece.job());
      long download = speed.stepsToWait(job.download().on(piece.server()));
      responses[piece.job()] =
          Math.addExact(piece.end() - speed.stepsToWait(job.release()), download);
    }
  }

  Outcome outcome() {
    return Outcome.of(instance, speed, responses, quoted);
  }
}
