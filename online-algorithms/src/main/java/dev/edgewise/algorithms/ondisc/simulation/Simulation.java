package dev.edgewise.algorithms.ondisc.simulation;

import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** One run of one policy. A policy knows nothing of a job before its release. */
public final class Simulation {
  private static final int FAIRNESS_TURNS_PER_MEAN_JOB = 10;

  /**
   * What to simulate.
   *
   * @param fairnessShare see {@link Fairness}; a turn lasts a tenth of the mean job size
   */
  public record Settings(Policy policy, Speed speed, double fairnessShare, SizeKnowledge sizes) {
    /** With exact sizes. */
    public Settings(Policy policy, Speed speed, double fairnessShare) {
      this(policy, speed, fairnessShare, SizeKnowledge.EXACT);
    }

    /** The policy at speed 1 with no fairness share. */
    public static Settings plain(Policy policy) {
      return new Settings(policy, Speed.ONE, 0);
    }
  }

  private Simulation() {}

  public static Outcome run(Instance instance, Settings settings) {
    return run(instance, settings, piece -> {}, released -> {});
  }

  /**
   * Runs every job to its end.
   *
   * @param schedule gets every piece, once it is over
   * @param progress gets the number of jobs released so far
   * @throws ArithmeticException if a time or the cost does not fit 64 bits
   */
  public static Outcome run(
      Instance instance, Settings settings, Consumer<Piece> schedule, IntConsumer progress) {
    Results results = new Results(instance, settings.speed(), schedule);
    Fairness fairness =
        settings.fairnessShare() == 0
            ? Fairness.NONE
            : new Fairness(
                settings.fairnessShare(), settings.speed().stepsToWait(fairnessQuantum(instance)));
    Fleet fleet;
    if (!settings.policy().isLive()) {
      fleet = new CentralQueue(instance, settings, results);
    } else if (settings.policy().sharesSlots()
        || settings.sizes() != SizeKnowledge.EXACT
        || instance.jobs().stream().anyMatch(job -> job.description().cpus() > 1)) {
      fleet = new NodeFleet(instance, settings, fairness, results);
    } else {
      fleet = new ExactFleet(instance, settings, fairness, results);
    }
    for (int job = 0; job < instance.jobs().size(); job++) {
      fleet.release(job);
      progress.accept(job + 1);
    }
    fleet.runToEnd();
    return results.outcome();
  }

  /** Scales with the mean job, so that the number of events does not depend on the tick. */
  private static long fairnessQuantum(Instance instance) {
    double meanSize =
        instance.jobs().stream()
            .mapToLong(Simulation::shortestProcessing)
            .asDoubleStream()
            .average()
            .orElseThrow();
    return Math.max(1, Math.round(meanSize / FAIRNESS_TURNS_PER_MEAN_JOB));
  }

  private static long shortestProcessing(Job job) {
    return IntStream.range(0, job.processing().servers())
        .filter(job::runsOn)
        .mapToLong(job.processing()::on)
        .min()
        .orElseThrow();
  }
}
