package dev.edgewise.algorithms.spin;

import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Decides which gangs start, and where. Report what has happened, call {@link #decide}, and call it
 * again after the next report or at the time that it names.
 *
 * <p>One thread owns it. It starts whole gangs on free devices only, and a device is taken until
 * its gang is {@linkplain #remove removed}, whatever the estimate said. The set of devices is
 * fixed: when that changes, build another and report the running and waiting gangs to it. The host
 * limits how many may wait.
 */
public final class GangScheduler {
  private record Running(DeviceSet devices, long startedAt, long estimate) {
    /** Each time that it overruns, it is expected to take half as long again. */
    long expectedEnd(long now) {
      long length = estimate;
      while (startedAt + length <= now) {
        length += (length + 1) / 2;
      }
      return startedAt + length;
    }
  }

  private record Reservation(Waiting holder, Placement placement) {}

  private final int deviceCount;
  private final OptionalLong reserveAfter;
  private final GangPlanner planner;
  private final Map<String, Waiting> queue = new LinkedHashMap<>();
  private final Map<String, Running> running = new LinkedHashMap<>();
  private final BitSet free = new BitSet();
  private @Nullable Reservation reservation;

  public GangScheduler(int devices, GangSettings settings, RandomGenerator random) {
    deviceCount = devices;
    reserveAfter = settings.reserveAfter();
    free.set(0, devices);
    planner =
        switch (settings.policy()) {
          case SPIN -> new Spin(settings, random);
          case SPIN_PORTFOLIO -> new Portfolio(settings.batchSize(), random);
          case FIFO -> new ArrivalOrder(false);
          case BACKFILL -> new ArrivalOrder(true);
        };
  }

  /** Queues a gang that has waited since this time. Report gangs oldest first. */
  public void arrive(Gang gang, long since) {
    requireNew(gang.id());
    queue.put(gang.id(), new Waiting(gang, since));
  }

  /** Reports a gang that runs already, or anything else that holds free devices. */
  public void adopt(String id, DeviceSet devices, long startedAt, long estimate) {
    requireNew(id);
    if (!devices.within(free)) {
      throw new IllegalArgumentException(
          "%s cannot hold %s: some are taken or unknown".formatted(id, devices));
    }
    devices.mark(free, false);
    running.put(
        id, new Running(devices, startedAt, Math.max(1, Math.min(Placement.MAX_TIME, estimate))));
  }

  /** Forgets a gang that has ended or been cancelled, running or not. An unknown id is ignored. */
  public void remove(String id) {
    Running ended = running.remove(id);
    if (ended != null) {
      ended.devices().mark(free, true);
    }
    Waiting cancelled = queue.remove(id);
    if (cancelled != null) {
      cancelled.left = true;
    }
  }

  public Decision decide(long now) {
    if (queue.isEmpty()) {
      return new Decision(List.of(), OptionalLong.empty());
    }
    Round round = new Round(now, busyFor(now));
    serveStarving(round);
    if (round.freeCount() > 0) {
      planner.dispatch(queue.values(), round);
    }
    for (Decision.Start start : round.decision().starts()) {
      queue.remove(start.id());
      adopt(start.id(), start.placement().devices(), now, start.placement().estimate());
    }
    if (!queue.isEmpty() && !free.isEmpty()) {
      // Devices are left idle on the strength of estimates, so look again when one is overrun.
      running.values().forEach(gang -> round.askAgainAt(gang.expectedEnd(now)));
    }
    if (!queue.isEmpty() && reserveAfter.isPresent() && standingReservation() == null) {
      round.askAgainAt(
          Math.max(now, queue.values().iterator().next().since + reserveAfter.getAsLong()));
    }
    return round.decision();
  }

  /** Why the last decision left this gang waiting; empty if it is not waiting. */
  public Optional<Wait> whyWaiting(String id, long now) {
    return Optional.ofNullable(queue.get(id)).map(waiting -> explain(waiting, now));
  }

  private Wait explain(Waiting waiting, long now) {
    Reservation reserved = standingReservation();
    if (reserved != null && reserved.holder().equals(waiting)) {
      return new Wait(Wait.Reason.HOLDS_RESERVATION, runningOn(reserved.placement()));
    }
    if (!waiting.gang.fits(free)) {
      return new Wait(
          Wait.Reason.DEVICES_BUSY, runningOn(waiting.gang.earliestFinish(busyFor(now))));
    }
    if (reserved != null) {
      BitSet unreserved = (BitSet) free.clone();
      reserved.placement().devices().mark(unreserved, false);
      if (!waiting.gang.fits(unreserved)) {
        return Wait.because(Wait.Reason.RESERVED_FOR_ANOTHER, reserved.holder().gang.id());
      }
    }
    return planner.holdsBack(waiting);
  }

  /**
   * A reservation never moves and lends out nothing, so its holder starts by the time that the
   * gangs now on its devices end, however wrong the estimates are.
   */
  private void serveStarving(Round round) {
    for (Waiting oldest : queue.values()) {
      if (reserveAfter.isEmpty() || round.now() - oldest.since < reserveAfter.getAsLong()) {
        return;
      }
      Reservation reserved = standingReservation();
      if (reserved == null) {
        reserved = new Reservation(oldest, oldest.gang.earliestFinish(round.busyFor()));
        reservation = reserved;
      }
      Placement placement = round.fastestFree(oldest.gang, reserved.placement().estimate());
      if (placement == null) {
        round.withhold(reserved.placement());
        return;
      }
      round.start(oldest, placement);
    }
  }

  private @Nullable Reservation standingReservation() {
    return reservation == null || reservation.holder().left ? null : reservation;
  }

  private long[] busyFor(long now) {
    long[] busyFor = new long[deviceCount];
    for (Running gang : running.values()) {
      long remaining = gang.expectedEnd(now) - now;
      for (int position = 0; position < gang.devices().size(); position++) {
        busyFor[gang.devices().get(position)] = remaining;
      }
    }
    return busyFor;
  }

  private List<String> runningOn(Placement placement) {
    BitSet wanted = new BitSet();
    placement.devices().mark(wanted, true);
    return running.entrySet().stream()
        .filter(gang -> gang.getValue().devices().stream().anyMatch(wanted::get))
        .map(Map.Entry::getKey)
        .toList();
  }

  private void requireNew(String id) {
    if (queue.containsKey(id) || running.containsKey(id)) {
      throw new IllegalArgumentException("gang " + id + " is already waiting or running");
    }
  }
}
