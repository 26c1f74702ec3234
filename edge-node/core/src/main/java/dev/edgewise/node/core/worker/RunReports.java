package dev.edgewise.node.core.worker;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobState;
import dev.edgewise.node.core.port.PeerSender;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.GangPosition;
import dev.edgewise.node.model.run.RunId;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells homes and gang controllers what has become of their runs on this worker. */
final class RunReports {
  private final PeerSender sender;
  private final HeldRuns held;
  private final LocalNodeView view;

  /** Brief attempts that have changed. Most of them end before their progress is sent. */
  private final Set<Attempt> deferred = new LinkedHashSet<>();

  RunReports(PeerSender sender, HeldRuns held, LocalNodeView view) {
    this.sender = sender;
    this.held = held;
    this.view = view;
  }

  void changed(Attempt attempt) {
    if (attempt.forecastMicros() < Attempt.BRIEF_MICROS && !attempt.run.ofGangWorker()) {
      deferred.add(attempt);
    } else {
      send(attempt.progress());
    }
  }

  void sendDeferred() {
    deferred.forEach(attempt -> send(attempt.progress()));
    deferred.clear();
  }

  void forget(Attempt attempt) {
    deferred.remove(attempt);
  }

  void ready(Attempt member, GangPosition.@Nullable Rendezvous rendezvous) {
    send(new PeerMessage.Ready(member.run, rendezvous));
  }

  void declined(Attempt attempt) {
    declined(List.of(attempt));
  }

  /** They share one board entry, which is costly to make. */
  void declined(List<Attempt> attempts) {
    BoardEntry entry = view.report();
    attempts.forEach(attempt -> send(new PeerMessage.Declined(attempt.run, entry)));
  }

  void finished(RunId run, AttemptOutcome outcome) {
    send(new PeerMessage.Finished(run, outcome));
  }

  /** Repeats the outcome or the progress of each run that a home dispatched. */
  void repeatFor(String home) {
    held.forEachOutcome(
        (run, outcome) -> {
          if (run.home().equals(home)) {
            finished(run, outcome);
          }
        });
    held.attempts().stream()
        .filter(attempt -> attempt.run.home().equals(home))
        .forEach(this::changed);
  }

  /** Reports once on each gang that runs here under another node's controller. */
  void gangsRunning(List<Attempt> members) {
    String self = view.profile().name();
    Set<RunId> told = new HashSet<>();
    for (Attempt member : members) {
      RunId gang = requireNonNull(member.assignment().position()).gang();
      if (member.isLaunched() && !member.run.home().equals(self) && told.add(gang)) {
        send(
            new PeerMessage.Progress(
                gang, JobState.RUNNING, null, member.progress().startedAt(), 0));
      }
    }
  }

  private void send(PeerMessage.ToHome report) {
    sender.send(report.run().home(), report);
  }
}
