package dev.edgewise.algorithms.ondisc.simulation;

import dev.edgewise.algorithms.ondisc.Bid;
import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Dispatcher;
import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.SimulatedServer;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import dev.edgewise.algorithms.ondisc.model.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One run of one policy. A policy sees quotes only, and only for the job being released. */
public final class Simulation {
  private static final int FAIRNESS_TURNS_PER_MEAN_JOB = 10;

  private final Instance instance;
  private final Speed speed;
  private final Dispatcher dispatcher;
  private final Consumer<Piece> schedule;

  /** Null at the index of a cloud. */
  private final List<@Nullable SimulatedServer<Integer>> edges = new ArrayList<>();

  private final long[] responses;
  private long quoted;

  /**
   * What to simulate.
   *
   * @param fairnessShare see {@link Fairness}; a turn lasts a tenth of the mean job size
   */
  public record Settings(Policy policy, Speed speed, double fairnessShare) {
    /** The policy at speed 1 with no fairness share. */
    public static Settings plain(Policy policy) {
      return new Settings(policy, Speed.ONE, 0);
    }
  }

  private Simulation(Instance instance, Settings settings, Consumer<Piece> schedule) {
    this.instance = instance;
    this.speed = settings.speed();
    this.dispatcher = settings.policy().newDispatcher();
    this.schedule = schedule;
    this.responses = new long[instance.jobs().size()];
    Fairness fairness =
        settings.fairnessShare() == 0
            ? Fairness.NONE
            : new Fairness(settings.fairnessShare(), speed.stepsToWait(fairnessQuantum(instance)));
    for (Server server : instance.servers()) {
      int index = edges.size();
      SimulatedServer.Listener<Integer> listener =
          (job, start, end, finished) -> ran(new Piece(job, index, start, end), finished);
      edges.add(
          server.queue() ? new SimulatedServer<>(settings.policy(), fairness, listener) : null);
    }
  }

  public static Outcome run(Instance instance, Settings settings) {
    return run(instance, settings, piece -> {}, released -> {});
  }

  /**
   * Runs every job to its end.
   *
   * @param schedule gets every piece, in time order for each edge server
   * @param progress gets the number of jobs released so far
   * @throws ArithmeticException if a time or the cost does not fit 64 bits
   */
  public static Outcome run(
      Instance instance, Settings settings, Consumer<Piece> schedule, IntConsumer progress) {
    Simulation simulation = new Simulation(instance, settings, schedule);
    for (int job = 0; job < instance.jobs().size(); job++) {
      simulation.release(job);
      progress.accept(job + 1);
    }
    for (SimulatedServer<Integer> edge : simulation.edges) {
      if (edge != null) {
        edge.runToEnd();
      }
    }
    return Outcome.of(instance, simulation.speed, simulation.responses, simulation.quoted);
  }

  private void release(int index) {
    Job job = instance.jobs().get(index);
    long now = speed.stepsToWait(job.release());
    List<Bid> bids = new ArrayList<>(edges.size());
    for (int server = 0; server < edges.size(); server++) {
      if (job.runsOn(server)) {
        bids.add(new Bid(server, quote(job, server, now)));
      }
    }
    Bid winner = dispatcher.choose(bids);
    quoted = Math.addExact(quoted, winner.quote().cost());
    Demand demand = speed.demand(job, winner.server());
    SimulatedServer<Integer> edge = edges.get(winner.server());
    if (edge == null) {
      long start = Math.addExact(now, demand.upload());
      ran(new Piece(index, winner.server(), start, Math.addExact(start, demand.work())), true);
    } else {
      edge.dispatch(index, demand);
    }
  }

  private Quote quote(Job job, int server, long now) {
    SimulatedServer<Integer> edge = edges.get(server);
    if (edge == null) {
      return Quote.alone(speed.demand(job, server));
    }
    edge.runUntil(now);
    return edge.quote(speed.demand(job, server));
  }

  private void ran(Piece piece, boolean finished) {
    schedule.accept(piece);
    if (finished) {
      Job job = instance.jobs().get(piece.job());
      long download = speed.stepsToWait(job.download().on(piece.server()));
      responses[piece.job()] =
          Math.addExact(piece.end() - speed.stepsToWait(job.release()), download);
    }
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
