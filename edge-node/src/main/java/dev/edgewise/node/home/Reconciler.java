package dev.edgewise.node.home;

import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Repeats offers to a worker that is back, and gives up the runs of one that will not be. */
final class Reconciler {
  /** The steps that are the home's to take. */
  interface Host {
    void offerAgain(Dispatch dispatch);

    void attemptEnded(OpenJob job, Outcome outcome);
  }

  private record Loss(Dispatch dispatch, String reason) {}

  private final Assignments assignments;
  private final Placer placer;
  private final Patience patience;
  private final Host host;
  private final PacedQueue<Dispatch> offers;
  private final PacedQueue<Loss> losses;

  Reconciler(Loop loop, Assignments assignments, Placer placer, Patience patience, Host host) {
    this.assignments = assignments;
    this.placer = placer;
    this.patience = patience;
    this.host = host;
    this.offers = new PacedQueue<>(loop, this::reconcile);
    this.losses = new PacedQueue<>(loop, loss -> lose(loss.dispatch(), loss.reason()));
  }

  void sessionStarted(String worker) {
    // An offer that is not settled goes out by itself, once it is.
    offers.addAll(
        assignments
            .at(worker)
            .filter(each -> each.job().isSettled() || assignments.hasNewDisk(each))
            .toList());
  }

  /** Returns whether its worker has been sent the offer, and no repeat of it is to come. */
  boolean isOffered(Dispatch dispatch) {
    return dispatch.job().isSettled() && !offers.contains(dispatch);
  }

  /** Takes jobs away from workers that have been silent too long. */
  void tick() {
    List<String> hopeless = assignments.silentFor(patience.giveUpAfter());
    for (String worker : assignments.silentFor(patience.moveAfter())) {
      boolean giveUp = hopeless.contains(worker);
      Duration silence = giveUp ? patience.giveUpAfter() : patience.moveAfter();
      loseSoon(
          assignments.at(worker).filter(each -> giveUp || canMove(each.job())),
          worker + " was silent for " + Durations.format(silence));
    }
  }

  void loseSoon(Stream<Dispatch> dispatches, String reason) {
    losses.addAll(dispatches.map(each -> new Loss(each, reason)).toList());
  }

  void lose(Dispatch dispatch, String reason) {
    if (dispatch.isCurrent()) {
      host.attemptEnded(dispatch.job(), Outcome.unreported(JobState.LOST, reason));
    }
  }

  private boolean canMove(OpenJob job) {
    return job.hasRetryLeft() && placer.canPlace(job.decided());
  }

  private void reconcile(Dispatch dispatch) {
    if (assignments.hasNewDisk(dispatch)) {
      lose(dispatch, dispatch.out().node() + " came back with a new data directory");
    } else if (dispatch.isCurrent()) {
      host.offerAgain(dispatch);
    }
  }
}
