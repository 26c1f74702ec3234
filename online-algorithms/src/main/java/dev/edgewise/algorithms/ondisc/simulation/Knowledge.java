package dev.edgewise.algorithms.ondisc.simulation;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.internal.Needs;
import dev.edgewise.algorithms.ondisc.internal.Observation;
import dev.edgewise.algorithms.ondisc.internal.Request;
import dev.edgewise.algorithms.ondisc.internal.SizeClass;
import dev.edgewise.algorithms.ondisc.internal.SizeModel;
import dev.edgewise.algorithms.ondisc.model.Instance;
import dev.edgewise.algorithms.ondisc.model.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Stands between an instance and a policy, and tells the policy only what it may know of sizes. */
final class Knowledge {
  private final Instance instance;
  private final Speed speed;
  private final SizeKnowledge sizes;
  private final SizeModel model = new SizeModel(1);
  private final List<Consumer<SizeClass>> listeners = new ArrayList<>();
  private double workSeen;
  private long jobsStarted;

  Knowledge(Instance instance, Simulation.Settings settings) {
    this.instance = instance;
    this.speed = settings.speed();
    this.sizes = settings.sizes();
  }

  SizeModel model() {
    return model;
  }

  Request request(int index, int server) {
    Job job = instance.jobs().get(index);
    Job.Description said = job.description();
    Needs needs = new Needs(said.cpus(), 0, 0, true);
    if (sizes == SizeKnowledge.EXACT) {
      return new Request(
          said.tenant(),
          job.weight(),
          needs,
          SizeClass.EXACT,
          (double) speed.stepsToProcess(job.processing().on(server)));
    }
    boolean estimated = sizes == SizeKnowledge.REQUESTED && said.requested() > 0;
    double slowness = (double) speed.stepsToProcess(1) / instance.servers().get(server).speed();
    return new Request(
        said.tenant(),
        job.weight(),
        needs,
        SizeClass.of(
            estimated ? SizeClass.Scale.ESTIMATE : SizeClass.Scale.SLOWNESS,
            said.tenant(),
            said.kind(),
            said.kind().substring(0, Math.max(0, said.kind().lastIndexOf('/')))),
        estimated ? (double) said.requested() * slowness : slowness);
  }

  /** Returns what a job asks of a server, with the forecast in place of its size. */
  Demand demand(int index, int server, Request request) {
    Job job = instance.jobs().get(index);
    return new Demand(
        job.weight(),
        model.expectedLeft(request, 0),
        speed.stepsToWait(job.upload().on(server)),
        speed.stepsToWait(job.download().on(server)));
  }

  /** Returns the true size, which only ends the job and must reach no decision. */
  long trueWork(int index, int server) {
    return speed.stepsToProcess(instance.jobs().get(index).processing().on(server));
  }

  void observe(Observation observation) {
    if (sizes != SizeKnowledge.EXACT) {
      model.observe(observation);
      listeners.forEach(listener -> listener.accept(observation.sizeClass()));
    }
  }

  void onLearned(Consumer<SizeClass> listener) {
    listeners.add(listener);
  }

  /** Runs a job on a server where nothing waits or pauses, and learns from it when it has ended. */
  void runWhole(int job, int server, long delay, Events events, Results results, Runnable ended) {
    long work = trueWork(job, server);
    Request request = request(job, server);
    events.after(
        Math.addExact(delay, work),
        () -> {
          results.ran(new Piece(job, server, events.now() - work, events.now()), true);
          observe(new Observation(request.sizeClass(), 0, (double) work / request.scale(), true));
          ended.run();
        });
  }

  void countWork(long time, boolean first) {
    workSeen += (double) time;
    jobsStarted += first ? 1 : 0;
  }

  /**
   * A trace has no natural unit of time, so a turn lasts as long as jobs have run so far on
   * average.
   */
  long turn() {
    return Math.max(1, Math.round(workSeen / (double) Math.max(1, jobsStarted)));
  }
}
