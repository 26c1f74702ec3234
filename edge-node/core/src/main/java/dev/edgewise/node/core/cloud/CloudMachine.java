package dev.edgewise.node.core.cloud;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.model.node.MachineLease;
import dev.edgewise.node.model.run.RunId;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A cloud machine that runs a node.
 *
 * <pre>
 * STARTING -> RUNNING    its node has joined
 * RUNNING  -> DRAINING   it has been idle for as long as starting it again would cost
 * any      -> STOPPING   it is drained, failed to join, or its lease is over; until "down" succeeds
 * </pre>
 */
final class CloudMachine {
  enum Phase {
    STARTING,
    RUNNING,
    DRAINING,
    STOPPING
  }

  /**
   * What survives a restart. It is journalled before "up" runs, and erased after "down" has. Times
   * are on the {@link BillingClock}.
   */
  record Saved(
      String name,
      Backend.Purchase purchase,
      Instant joinBy,
      Budgets.Lease lease,
      boolean stopping) {
    /** Returns it as one that is to be stopped, and that these books have not paid for. */
    Saved abandonedAt(Instant now) {
      return new Saved(name, purchase, joinBy, lease.endedAt(now), true);
    }
  }

  /**
   * A job that waits for this machine, and is then sent back to be quoted with the machine in view.
   */
  record Promised(JobSpec spec, int slot, long workMicros) {
    IntStream slots() {
      return IntStream.range(slot, slot + spec.slotsEach());
    }
  }

  final String name;
  final Backend.Purchase purchase;
  final Instant joinBy;
  final Map<RunId, Promised> promised = new LinkedHashMap<>();
  final long[] backlogs;
  Budgets.Lease lease;
  Instant durableUntil;
  Phase phase;

  /** The end of the lease that the roster has, if this process has put it there since it joined. */
  @Nullable Instant toldUntil;

  /** Whether a command or a question about it is under way. */
  boolean busy;

  /** The gang that waits for it, and until when that keeps it from idling. */
  @Nullable JobSpec gang;

  long keptUntilMicros = Long.MIN_VALUE;
  long nextTryMicros;
  long joinedMicros;
  long activeMicros;
  Map<String, Long> offersSeen = Map.of();

  CloudMachine(Saved saved) {
    name = saved.name();
    purchase = saved.purchase();
    joinBy = saved.joinBy();
    lease = saved.lease();
    durableUntil = lease.until();
    phase = saved.stopping() ? Phase.STOPPING : Phase.STARTING;
    backlogs = new long[purchase.type().slots()];
  }

  Saved saved() {
    return new Saved(name, purchase, joinBy, lease, phase == Phase.STOPPING);
  }

  boolean isUntold() {
    return !durableUntil.equals(toldUntil);
  }

  boolean isStarting(String tier, String type, Instant now) {
    // One that has not been seen since a restart may be long gone, and gets no jobs to wait for it.
    return phase == Phase.STARTING
        && !now.isAfter(joinBy)
        && purchase.tier().name().equals(tier)
        && purchase.type().name().equals(type);
  }

  /**
   * Returns how long it may idle: until that has cost as much as starting it again would, in money
   * and in one job's wait. This rule never costs more than twice the best in hindsight.
   */
  long breakEvenMicros() {
    double idleCostRate = purchase.rental().surcharge() * purchase.type().slots();
    double startup = (double) Durations.toMicros(purchase.type().startup());
    return idleCostRate == 0 ? Math.round(startup) : Math.round(startup * (1 + 1 / idleCostRate));
  }

  MachineProvider.Machine in(CloudConfig.Tier tier) {
    return new MachineProvider.Machine(name, lease.tenant(), tier, purchase.type());
  }

  /** Returns what the machine may be told: the time that is durably paid for. */
  MachineLease terms(BillingClock clock) {
    Duration left = Duration.between(clock.now(), durableUntil);
    return new MachineLease(
        purchase.rental(), clock.toWall(durableUntil), left.isNegative() ? Duration.ZERO : left);
  }

  Spend.Machine describe(BillingClock clock) {
    return new Spend.Machine(
        name,
        lease.tier(),
        purchase.type().name(),
        lease.tenant(),
        phase.name().toLowerCase(Locale.ROOT),
        clock.toWall(lease.until()),
        lease.prepaid(clock.now()));
  }
}
