package dev.edgewise.coordinator.cloud;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.AttemptOutcome;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One run that was given to Nomad. On the coordinator's loop, except for its log. */
final class NomadRun {
  /**
   * What survives a restart.
   *
   * @param placeBy on the {@link BillingClock}
   * @param registered whether Nomad is known to have taken the job
   * @param startedAt on the wall clock, for people
   * @param runningSince the same on the billing clock; absent from older journals
   */
  record Saved(
      String id,
      @JsonProperty("order") Assignment assignment,
      Backend.Purchase purchase,
      Instant placeBy,
      Budgets.Lease lease,
      boolean registered,
      @Nullable String allocation,
      @Nullable Instant startedAt,
      @Nullable Instant runningSince,
      @Nullable AttemptOutcome outcome,
      boolean forgotten) {}

  final String id;
  final Assignment assignment;
  final Backend.Purchase purchase;
  final Instant placeBy;
  Budgets.Lease lease;
  boolean registered;
  @Nullable String allocation;
  @Nullable Instant startedAt;
  @Nullable Instant runningSince;
  @Nullable AttemptOutcome outcome;
  @Nullable NomadLog log;
  boolean forgotten;
  boolean reported;
  boolean purged;
  boolean busy;
  long dueMicros;
  long eagerUntilMicros;
  long heardMicros;

  NomadRun(Saved saved) {
    id = saved.id();
    assignment = saved.assignment();
    purchase = saved.purchase();
    placeBy = saved.placeBy();
    lease = saved.lease();
    registered = saved.registered();
    allocation = saved.allocation();
    startedAt = saved.startedAt();
    runningSince = saved.runningSince() == null ? startedAt : saved.runningSince();
    outcome = saved.outcome();
    reported = outcome != null;
    forgotten = saved.forgotten();
  }

  Saved saved() {
    return new Saved(
        id,
        assignment,
        purchase,
        placeBy,
        lease,
        registered,
        allocation,
        startedAt,
        runningSince,
        outcome,
        forgotten);
  }

  /** Returns null if it has not started. */
  @Nullable Duration runTime(BillingClock clock) {
    // A reboot can set the billing clock back to its last journalled reading.
    return runningSince == null
        ? null
        : Duration.ofMillis(Math.max(0, Duration.between(runningSince, clock.now()).toMillis()));
  }

  Spend.Machine describe(BillingClock clock) {
    return new Spend.Machine(
        id,
        lease.tier(),
        purchase.type().name(),
        lease.tenant(),
        forgotten || outcome != null ? "stopping" : startedAt == null ? "starting" : "running",
        clock.toWall(lease.until()));
  }

  /** Returns what its home may be told. */
  PeerMessage.ToHome news() {
    return reported
        ? new PeerMessage.Finished(assignment.run(), requireNonNull(outcome))
        : new PeerMessage.Progress(
            assignment.run(),
            startedAt == null ? JobState.QUEUED : JobState.RUNNING,
            null,
            startedAt,
            0);
  }
}
