package dev.edgewise.node.core.home;

import dev.edgewise.node.core.port.CoreMetrics;
import dev.edgewise.node.core.port.Custody;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.PeerSender;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import java.util.List;
import java.util.function.BiConsumer;

/** Acts on what workers say of a home's runs, and tells them to drop those that were replaced. */
final class WorkerReports {
  /** What it is built from. The name is that of its home. */
  record Parts(
      String name,
      JobStore store,
      PeerSender sender,
      GangRouting gangs,
      CoreMetrics metrics,
      Custody custody,
      OpenJobs jobs,
      JobWrites writes,
      JobDispatcher dispatcher,
      Reconciler reconciler,
      OutcomeCollector outcomes,
      Withdrawals withdrawals) {}

  private final String name;
  private final JobStore store;
  private final PeerSender sender;
  private final GangRouting gangs;
  private final CoreMetrics metrics;
  private final Custody custody;
  private final OpenJobs jobs;
  private final JobWrites writes;
  private final JobDispatcher dispatcher;
  private final Reconciler reconciler;
  private final OutcomeCollector outcomes;
  private final Withdrawals withdrawals;
  private final BiConsumer<OpenJob, AttemptOutcome> attemptEnded;

  /** The consumer hears how a job's current attempt ended, once its outputs are at the home. */
  WorkerReports(Parts parts, BiConsumer<OpenJob, AttemptOutcome> attemptEnded) {
    this.name = parts.name();
    this.store = parts.store();
    this.sender = parts.sender();
    this.gangs = parts.gangs();
    this.metrics = parts.metrics();
    this.custody = parts.custody();
    this.jobs = parts.jobs();
    this.writes = parts.writes();
    this.dispatcher = parts.dispatcher();
    this.reconciler = parts.reconciler();
    this.outcomes = parts.outcomes();
    this.withdrawals = parts.withdrawals();
    this.attemptEnded = attemptEnded;
  }

  void receive(String worker, PeerMessage.ToHome message) {
    OpenJob job = jobs.ofRun(message.run(), name);
    if (job == null || !job.isCurrent(message.run())) {
      store.afterWrites(() -> disown(worker, message.run()));
      return;
    }
    Stage.Dispatched out = (Stage.Dispatched) job.stage();
    if (message instanceof PeerMessage.Progress progress) {
      // A gang's workers report too, but only to be told if the gang is over.
      if (worker.equals(out.node())) {
        job.recordProgress(progress);
        writes.show(job);
      }
    } else if (message instanceof PeerMessage.GangStarted started) {
      String tier = gangs.tierOf(job.decided().spec()).orElse(null);
      job.decide(job.decided().history().gangStarted(started.workers(), tier));
      writes.update(job, null, () -> {});
    } else if (message instanceof PeerMessage.Finished finished) {
      collectOutcome(job, out, finished);
    } else if (message instanceof PeerMessage.Movable movable) {
      considerMove(worker, new DispatchedJob(job, out), movable);
    } else if (message instanceof PeerMessage.Declined) {
      placeAgain(job, out);
    }
  }

  private void collectOutcome(OpenJob job, Stage.Dispatched out, PeerMessage.Finished finished) {
    JobHistory history = job.decided().history();
    JobHistory.Run run = history.runOf(history.attempt()).orElseThrow();
    boolean onCloudMachine = run.tier() != null && out.cloudOffer() == null;
    outcomes.begin(
        new OutcomeCollector.Delivery(
            run.sources().get(0).node(),
            onCloudMachine ? run.sources() : List.of(),
            job.decided().tenant(),
            finished,
            () -> job.isCurrent(finished.run()),
            outcome -> attemptEnded.accept(job, outcome)));
  }

  private void considerMove(String worker, DispatchedJob dispatch, PeerMessage.Movable movable) {
    // A run is asked back only once its offer has gone out. An offer that followed the request
    // would bring back a run that this home has let go.
    if (reconciler.isOffered(dispatch)
        && withdrawals.begin(dispatch, dispatcher.assignmentOf(dispatch), movable.waitCost())) {
      sender.send(worker, new PeerMessage.Withdraw(movable.run()));
    }
  }

  private void placeAgain(OpenJob job, Stage.Dispatched declined) {
    Runnable forget = dispatcher.leaveStage(job);
    if (job.declined()) {
      metrics.jobMoved();
    } else {
      metrics.offerDeclined();
    }
    // A coordinator keeps its record of a declined cloud task until it is told to let go.
    if (declined.cloudOffer() != null) {
      writes.update(job, null, forget);
    }
    dispatcher.placeSoon(job);
  }

  /**
   * Tells a worker to drop a run that is no job's current one. A run that a successor may own is
   * left alone: workers report it again when this home is no longer in doubt.
   */
  private void disown(String worker, RunId run) {
    OpenJob job = jobs.ofRun(run, name);
    boolean mayBeParked =
        custody.isInDoubt()
            && (run.epoch() == 0 ? job != null && job.isParked() : run.epoch() != custody.epoch());
    if (custody.owns(run) && !mayBeParked && (job == null || !job.isCurrent(run))) {
      sender.send(worker, new PeerMessage.Forget(run));
    }
  }
}
