package dev.edgewise.node.core.home;

import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.peers.SilenceTimeouts;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Repeats offers to a worker that is back, and gives up the runs of one that will not be. */
final class Reconciler {
  /** The steps that are the home's to take. */
  interface Host {
    void offerAgain(DispatchedJob dispatch);

    void attemptEnded(OpenJob job, AttemptOutcome outcome);
  }

  private record Loss(DispatchedJob dispatch, String reason) {}

  private final DispatchIndex dispatches;
  private final Placer placer;
  private final SilenceTimeouts timeouts;
  private final Host host;
  private final PacedQueue<DispatchedJob> offers;
  private final PacedQueue<Loss> losses;

  Reconciler(
      Loop loop, DispatchIndex dispatches, Placer placer, SilenceTimeouts timeouts, Host host) {
    this.dispatches = dispatches;
    this.placer = placer;
    this.timeouts = timeouts;
    this.host = host;
    this.offers = new PacedQueue<>(loop, this::reconcile);
    this.losses = new PacedQueue<>(loop, loss -> lose(loss.dispatch(), loss.reason()));
  }

  void sessionStarted(String worker) {
    // A dispatch that is not durable yet is left out, since its offer goes out by itself once it
    // is.
    offers.addAll(
        dispatches
            .at(worker)
            .filter(each -> each.job().isSettled() || dispatches.hasNewDisk(each))
            .toList());
  }

  /** Offers jobs that have been taken up, where a session is under way already. */
  void offerAgain(List<OpenJob> jobs) {
    offers.addAll(
        jobs.stream()
            .filter(
                job ->
                    job.isSettled()
                        && job.stage() instanceof Stage.Dispatched out
                        && dispatches.isInSession(out.node()))
            .map(job -> new DispatchedJob(job, (Stage.Dispatched) job.stage()))
            .toList());
  }

  /** Returns whether its worker has been sent the offer, and no repeat of it is to come. */
  boolean isOffered(DispatchedJob dispatch) {
    return dispatch.job().isSettled() && !offers.contains(dispatch);
  }

  /** Takes jobs away from workers that have been silent too long. */
  void tick() {
    // A call of a function moves as soon as its worker is out of reach. Its caller is waiting, and
    // it is too short for its work so far to be worth saving.
    for (String worker : dispatches.silentFor(Duration.ZERO)) {
      loseSoon(
          dispatches
              .at(worker)
              .filter(
                  each -> each.job().decided().spec().function() != null && canMove(each.job())),
          worker + " went out of reach");
    }
    List<String> hopeless = dispatches.silentFor(timeouts.giveUpAfter());
    for (String worker : dispatches.silentFor(timeouts.moveAfter())) {
      boolean giveUp = hopeless.contains(worker);
      Duration silence = giveUp ? timeouts.giveUpAfter() : timeouts.moveAfter();
      loseSoon(
          dispatches.at(worker).filter(each -> giveUp || canMove(each.job())),
          worker + " was silent for " + Durations.format(silence));
    }
  }

  /**
   * A majority or an operator has found the worker dead, so its attempts need wait no longer to
   * move.
   */
  void foundDead(String worker) {
    dispatches.backdate(worker, timeouts.moveAfter());
  }

  /** Gives up the runs that this home no longer owns, since no worker would obey it about them. */
  void loseRunsOfOthers(Predicate<RunId> owned) {
    dispatches.workers().stream()
        .flatMap(dispatches::at)
        .filter(each -> !owned.test(each.out().run()))
        .toList()
        .forEach(each -> lose(each, unseenAt(each.out().node())));
  }

  static String unseenAt(String node) {
    return "it may have started at " + node + ", and its record did not outlast a takeover";
  }

  void machineGone(String worker) {
    String why = "the cloud machine " + worker + " was released";
    loseSoon(dispatches.at(worker), why);
    for (String controller : List.copyOf(dispatches.workers())) {
      loseSoon(
          dispatches
              .at(controller)
              .filter(each -> isGangWithOutputsAt(each.job().decided(), worker)),
          why);
    }
  }

  private static boolean isGangWithOutputsAt(JobRecord job, String node) {
    return job.spec().workers() != null
        && !job.spec().outputs().isEmpty()
        && job.history()
            .runOf(job.history().attempt())
            .filter(run -> run.sources().get(0).node().equals(node))
            .isPresent();
  }

  void loseRunsAt(Predicate<String> revoked) {
    dispatches.workers().stream()
        .filter(revoked)
        .toList()
        .forEach(worker -> loseSoon(dispatches.at(worker), worker + " was revoked"));
  }

  /** Gives up the runs at every worker but that one, all in this turn of the loop. */
  void loseRunsOutside(String node, String reason) {
    dispatches.workers().stream()
        .filter(worker -> !worker.equals(node))
        .flatMap(dispatches::at)
        .toList()
        .forEach(dispatch -> lose(dispatch, reason));
  }

  private void loseSoon(Stream<DispatchedJob> dispatches, String reason) {
    losses.addAll(dispatches.map(each -> new Loss(each, reason)).toList());
  }

  void lose(DispatchedJob dispatch, String reason) {
    if (dispatch.isCurrent()) {
      host.attemptEnded(dispatch.job(), AttemptOutcome.unreported(JobState.LOST, reason));
    }
  }

  private boolean canMove(OpenJob job) {
    return job.hasRetryLeft() && placer.canPlace(job.decided());
  }

  private void reconcile(DispatchedJob dispatch) {
    if (dispatches.hasNewDisk(dispatch)) {
      lose(dispatch, dispatch.out().node() + " came back with a new data directory");
    } else if (dispatch.isCurrent()) {
      host.offerAgain(dispatch);
    }
  }
}
