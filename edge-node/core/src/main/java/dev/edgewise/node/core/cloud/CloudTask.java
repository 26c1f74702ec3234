package dev.edgewise.node.core.cloud;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One run that another scheduler is given, from its first journal record to its last. The public
 * methods are for its {@link Driver}. On the coordinator's loop.
 */
public final class CloudTask implements Driver.Listener {
  /* It is journalled before its driver starts it, and started once only. Its record stays until the
   * driver has released it and its home has let go, so a restart leaks nothing. That holds for one
   * that is declined too, since a repeat of its offer may be on the way and must not start it. */

  static final Topic<Saved> TOPIC = new Topic<>("nomad", Saved.class);

  /**
   * What survives a restart.
   *
   * @param placeBy on the {@link BillingClock}
   * @param registered whether the scheduler is known to have taken it
   * @param allocation the scheduler's name for the place that it was given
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
      boolean forgotten,
      boolean declined) {
    /** Returns it as one that no home waits for. */
    Saved abandoned(Budgets.Lease paid) {
      return new Saved(
          id,
          assignment,
          purchase,
          placeBy,
          paid,
          registered,
          allocation,
          startedAt,
          runningSince,
          outcome,
          true,
          declined);
    }
  }

  private final Backend.Parts parts;
  private final BillingClock clock;
  private final Saved first;
  private final Runnable gone;
  private Budgets.Lease lease;
  private boolean registered;
  private @Nullable String allocation;
  private @Nullable Instant startedAt;
  private @Nullable Instant runningSince;
  private @Nullable AttemptOutcome outcome;
  private Driver.@Nullable Reported verdict;
  private Driver.@Nullable Task task;
  private boolean forgotten;
  private boolean declined;
  private boolean reported;
  private boolean released;

  /** The callback runs once nothing is left of it. */
  CloudTask(Backend.Parts parts, Saved saved, Runnable gone) {
    this.parts = parts;
    this.clock = parts.clock();
    this.first = saved;
    this.gone = gone;
    lease = saved.lease();
    registered = saved.registered();
    allocation = saved.allocation();
    startedAt = saved.startedAt();
    runningSince = saved.runningSince() == null ? startedAt : saved.runningSince();
    outcome = saved.outcome();
    forgotten = saved.forgotten();
    declined = saved.declined();
    reported = isOver();
  }

  /** Returns the name that it has at the scheduler. */
  public String id() {
    return first.id();
  }

  public Assignment assignment() {
    return first.assignment();
  }

  public CloudConfig.Tier tier() {
    return parts.latest(first.purchase().tier());
  }

  public CloudConfig.Type type() {
    return first.purchase().type();
  }

  public @Nullable String allocation() {
    return allocation;
  }

  /** Returns whether the scheduler is known to have had it. */
  public boolean isRegistered() {
    return registered || allocation != null || hasStarted();
  }

  public boolean hasStarted() {
    return startedAt != null;
  }

  /** Returns whether the time for placing it is up. */
  public boolean isOverdue() {
    return clock.now().isAfter(first.placeBy());
  }

  /** Returns whether only releasing it is left to do. */
  public boolean isOver() {
    return outcome != null || declined || forgotten;
  }

  /**
   * Returns whether its end is durable. Were the scheduler to drop it any sooner, a restart could
   * take it for one that was never registered, and run it again.
   */
  public boolean mayRelease() {
    return reported || forgotten;
  }

  public void registered() {
    registered = true;
    save();
  }

  public void placed(String where) {
    if (allocation == null) {
      allocation = where;
      save();
    }
  }

  public void started() {
    if (startedAt == null) {
      startedAt = parts.loop().wallTime();
      runningSince = clock.now();
      breaker().worked();
      save();
      report();
    }
  }

  /** The scheduler has just shown that it is still there. Only then is more time paid for. */
  public void seen() {
    Duration timeout = assignment().spec().timeout();
    Duration ran = runTime();
    if (timeout != null && ran != null && ran.compareTo(timeout) > 0) {
      stop(JobState.TIMED_OUT, "it ran longer than its timeout of " + Durations.format(timeout));
      return;
    }
    Budgets.Lease before = lease;
    lease = parts.budgets().renew(before, first.purchase().tier().lease());
    if (!lease.equals(before)) {
      save();
    }
    if (clock.now().isAfter(lease.until())) {
      stop(JobState.LOST, "today's budget for " + lease.tenant() + " ran out");
    }
  }

  /** Something went wrong that would go wrong for any job. */
  public void tierFailed(String why) {
    breaker().failed(why);
  }

  /**
   * It has not started and never will, so its home may quote it again. The driver still ends it.
   */
  public void declined() {
    declined = true;
    stopBilling(this::reportEnd);
  }

  @Override
  public void ended(Driver.Ending ending) {
    if (isOver()) {
      return;
    }
    Driver.Reported told = (Driver.Reported) ending;
    Driver.Reported end = requireNonNullElse(verdict, told);
    // After a stop, the driver's reason is whatever it has to add.
    String reason =
        verdict == null || verdict.state() == JobState.LOST || told.reason() == null
            ? end.reason()
            : end.reason() + "; " + told.reason();
    outcome =
        new AttemptOutcome(
            end.state(),
            end.exitCode(),
            null,
            reason,
            null,
            startedAt,
            runTime(),
            0,
            List.of(),
            null);
    stopBilling(this::reportEnd);
  }

  /** The scheduler holds nothing of it any more. It comes after {@link #ended}. */
  public void released() {
    released = true;
    stopBilling(() -> {});
    eraseIfDone();
  }

  void start(Driver<CloudTask> driver) {
    save(
        () -> {
          // Its home may have let go meanwhile, as when that home's own disk refused the job.
          if (forgotten) {
            released();
          } else {
            follow(driver.start(this, this));
          }
        });
  }

  void follow(Driver.Task started) {
    task = started;
    if (isOver()) {
      started.stop();
    }
  }

  void forget() {
    if (!forgotten) {
      forgotten = true;
      save();
      Optional.ofNullable(task).ifPresent(Driver.Task::stop);
      eraseIfDone();
    }
  }

  /** Tells its home how it stands, unless that has let go. */
  void report() {
    RunId run = assignment().run();
    if (!forgotten && reported && declined) {
      parts.handBack(run);
    } else if (!forgotten) {
      parts.report(
          reported
              ? new PeerMessage.Finished(run, requireNonNull(outcome))
              : new PeerMessage.Progress(
                  run, hasStarted() ? JobState.RUNNING : JobState.QUEUED, null, startedAt, 0));
    }
  }

  String describe() {
    return "%s in the tier %s, as the Nomad job %s"
        .formatted(hasStarted() ? "running" : "waiting to be placed", lease.tier(), id());
  }

  /** Returns it as a rented machine, for as long as it counts against its tier's cap. */
  Optional<Spend.Machine> asMachine() {
    String state = isOver() ? "stopping" : hasStarted() ? "running" : "starting";
    return released
        ? Optional.empty()
        : Optional.of(
            new Spend.Machine(
                id(),
                lease.tier(),
                type().name(),
                lease.tenant(),
                state,
                clock.toWall(lease.until()),
                lease.prepaid(clock.now())));
  }

  private void reportEnd() {
    reported = true;
    report();
  }

  private void stop(JobState state, String reason) {
    verdict = requireNonNullElse(verdict, new Driver.Reported(state, null, reason));
    requireNonNull(task).stop();
  }

  private void eraseIfDone() {
    if (released && forgotten) {
      parts.journal().erase(TOPIC, id(), gone);
    }
  }

  /** Saves it with a lease that ends now, so that nothing is refunded twice. */
  private void stopBilling(Runnable durable) {
    Budgets.Lease paid = lease;
    lease = paid.endedAt(clock.now());
    save(durable);
    parts.budgets().refund(paid);
  }

  private @Nullable Duration runTime() {
    // A reboot can set the billing clock back to its last journalled reading.
    return runningSince == null
        ? null
        : Duration.ofMillis(Math.max(0, Duration.between(runningSince, clock.now()).toMillis()));
  }

  private void save() {
    save(() -> {});
  }

  private void save(Runnable durable) {
    parts
        .journal()
        .put(
            TOPIC,
            id(),
            new Saved(
                id(),
                assignment(),
                first.purchase(),
                first.placeBy(),
                lease,
                registered,
                allocation,
                startedAt,
                runningSince,
                outcome,
                forgotten,
                declined),
            durable);
  }

  private CircuitBreaker breaker() {
    return parts.breakers().apply(lease.tier());
  }
}
