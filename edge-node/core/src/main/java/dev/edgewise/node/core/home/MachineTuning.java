package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.learning.JobKind;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.Sizes;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A home's part in tuning: it asks the coordinator for a machine type, and tells it how the run
 * went.
 */
public final class MachineTuning {
  private final Supplier<Optional<String>> current;
  private final PeerCalls calls;

  public MachineTuning(Supplier<Optional<String>> coordinator, PeerCalls calls) {
    this.current = coordinator;
    this.calls = calls;
  }

  void choose(String tenant, JobSpec job, Reply<String> type) {
    String coordinator = current.get().orElse(null);
    if (coordinator == null) {
      type.refuse(Refusals.notInFleet());
    } else {
      calls.ask(
          coordinator,
          new Queries.ChooseMachine(
              tenant,
              JobKind.of(job).narrow(),
              requireNonNull(job.tune()),
              Sizes.declaredMemory(job),
              job.slotsEach()),
          type);
    }
  }

  /**
   * A run that was cancelled or lost says nothing of its machine. A report that is lost is not
   * repeated.
   */
  public void report(JobRecord job) {
    AttemptOutcome outcome = ((Stage.Ended) job.history().stage()).outcome();
    String coordinator = current.get().orElse(null);
    if (coordinator != null && outcome.runTime() != null && outcome.state() != JobState.LOST) {
      calls.ask(
          coordinator,
          new Queries.TunedRun(
              job.tenant(),
              JobKind.of(job.spec()).narrow(),
              requireNonNull(job.spec().tune()),
              requireNonNull(job.history().machineType()),
              outcome.runTime(),
              outcome.state() == JobState.SUCCEEDED),
          Reply.ignored());
    }
  }
}
