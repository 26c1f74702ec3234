package dev.edgewise.node.core.drain;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.function.Functions;
import dev.edgewise.node.core.gang.GangController;
import dev.edgewise.node.core.home.Home;
import dev.edgewise.node.core.home.OpenJob;
import dev.edgewise.node.core.home.Submissions;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.schedule.ScheduleHandover;
import dev.edgewise.node.core.secret.Secrets;
import dev.edgewise.node.core.worker.Worker;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.run.Journalling;
import dev.edgewise.node.model.schedule.ScheduleQueries;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Takes a node out of service: for good, with its jobs handed over, or until it is started again.
 */
public final class Drainer {
  private static final long POLL_MICROS = 20_000;
  private static final Duration REPORT_TIME = Duration.ofSeconds(2);
  private static final Duration ANNOUNCE_TIME = Duration.ofMillis(500);
  private static final String UNCLAIMED_RESULTS =
      "it holds results that their homes have yet to take";

  /** What a drainer is built from. A node is trusted unless it has been revoked. */
  public record Parts(
      Loop loop,
      Peers peers,
      Home home,
      Submissions submissions,
      Secrets secrets,
      Functions functions,
      ScheduleHandover schedules,
      Worker worker,
      GangController gangs,
      Handover handover,
      Predicate<String> trusted) {}

  private final Parts parts;
  private final String name;
  private final Worker worker;
  private final Handover handover;
  private final ClientGate gate;

  public Drainer(Parts parts) {
    this.parts = parts;
    this.name = parts.peers().self().name();
    this.worker = parts.worker();
    this.handover = parts.handover();
    this.gate = new ClientGate(name, parts.submissions());
  }

  public ClientGate gate() {
    return gate;
  }

  /** Begins the drain, unless it has begun, and says how far it is. */
  public Admin.DrainStatus drain() {
    if (handover.heir().isEmpty()) {
      handover.begin();
      closeIntake("it is draining");
      handover.resume();
      parts.schedules().begin(() -> handover.chooseHeir(ScheduleQueries.PROTOCOL));
    }
    NodeLoad load = worker.view().report().load();
    return new Admin.DrainStatus(
        name,
        isDone(),
        parts.home().jobs().size(),
        load.attempts(),
        handover.handedOver(),
        handover.heir().orElseThrow(),
        isDone() ? null : obstacle().orElse(null));
  }

  /**
   * Begins to let the work here run out, unless that has begun, and says how far it is. Nothing is
   * handed over or journalled, so the next start finds the node in service.
   */
  public Admin.RestartStatus drainForRestart() {
    if (handover.heir().isPresent()) {
      throw new EdgewiseException(
          409, name + " is already draining for good; only a restart calls that off");
    }
    String reason = "it is draining for a restart";
    gate.close(reason);
    closeToWork(reason);
    NodeLoad load = worker.view().report().load();
    String obstacle = worker.isIdle() ? obstacleToRestart().orElse(null) : null;
    return new Admin.RestartStatus(
        name, worker.isIdle() && obstacle == null, load.attempts(), obstacle);
  }

  private Optional<String> obstacleToRestart() {
    if (!parts.gangs().isIdle()) {
      return Optional.of("gangs that it controls are running on other nodes");
    }
    // A home that is down gets them from the journal later.
    if (holdsOutcomesForHomesUp()) {
      return Optional.of(UNCLAIMED_RESULTS);
    }
    return parts
        .home()
        .jobs()
        .newestBefore(Long.MAX_VALUE)
        .map(OpenJob::durable)
        .filter(
            job ->
                Journalling.isWaived(job.spec())
                    && job.history().stage() instanceof Stage.Dispatched)
        .findAny()
        .map(call -> "calls that waived its journal are running on other nodes");
  }

  /**
   * Stops in good order. Attempts that have not started go back to their homes, and running ones
   * get the grace period to finish. This node's own jobs stay in its journal.
   */
  public void shutDown(Duration grace, Duration killAfter, Runnable done) {
    closeIntake("it is stopping");
    await(
        worker::isIdle,
        grace,
        () -> {
          worker.stopAll(run -> true, name + " was stopped while it ran");
          await(worker::isIdle, killAfter.plus(REPORT_TIME), () -> awaitReports(done));
        });
  }

  private void awaitReports(Runnable done) {
    await(
        () -> !holdsOutcomesForHomesUp(),
        REPORT_TIME,
        () -> {
          if (isDone()) {
            // So that the others drop it from their lists, and do not wait for its return.
            worker.view().leave();
            parts.loop().after(Durations.toMicros(ANNOUNCE_TIME), done);
          } else {
            done.run();
          }
        });
  }

  private void closeIntake(String reason) {
    parts.submissions().close(reason);
    closeToWork(reason);
  }

  private void closeToWork(String reason) {
    parts.secrets().close(reason);
    parts.functions().close(reason);
    worker.drain();
    parts.gangs().drain(worker.view()::report);
  }

  /** Returns whether the node is drained, and no job or outcome depends on it any more. */
  private boolean isDone() {
    return handover.isDone() && parts.schedules().isDone() && holdsNothingFor(parts.trusted());
  }

  /** Returns whether no attempt or gang is here, and no outcome for any of these homes. */
  public boolean holdsNothingFor(Predicate<String> homes) {
    return parts.gangs().isIdle() && worker.isIdle() && !worker.held().holdsOutcomesFor(homes);
  }

  private boolean holdsOutcomesForHomesUp() {
    return worker.held().holdsOutcomesFor(home -> !parts.peers().isDown(home));
  }

  private Optional<String> obstacle() {
    return handover
        .obstacle()
        .or(parts.schedules()::obstacle)
        .or(
            () ->
                worker.isIdle() && worker.held().holdsOutcomesFor(parts.trusted())
                    ? Optional.of(UNCLAIMED_RESULTS)
                    : Optional.empty());
  }

  private void await(BooleanSupplier condition, Duration longest, Runnable next) {
    poll(condition, parts.loop().nowMicros() + Durations.toMicros(longest), next);
  }

  private void poll(BooleanSupplier condition, long deadlineMicros, Runnable next) {
    if (condition.getAsBoolean() || parts.loop().nowMicros() >= deadlineMicros) {
      next.run();
    } else {
      parts.loop().after(POLL_MICROS, () -> poll(condition, deadlineMicros, next));
    }
  }
}
