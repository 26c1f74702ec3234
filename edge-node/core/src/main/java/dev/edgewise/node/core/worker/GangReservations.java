package dev.edgewise.node.core.worker;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.GangPosition;
import dev.edgewise.node.model.run.RunId;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Clears slots for the workers of gangs, and holds them until those end. */
final class GangReservations {
  /*
   * Device k goes with slot k, and a worker with more cpus than GPUs also takes the slots k + G,
   * k + 2G and so on, of a node with G GPUs. A claimed slot first gets time to finish the jobs that it
   * had, and then pauses the rest. The session with the gang's controller is the lease: without it a
   * reservation ends at once, and a running worker when its controller would have given it up too.
   */
  private static final long REVIEW_MICROS = 20_000;

  /** What reservations need of their worker. */
  interface Host {
    boolean awaitsInputs(Attempt member);

    void ready(Attempt member);
  }

  private static final class Claim {
    final Attempt member;
    final List<Integer> slots;

    final long pauseAt;
    boolean suspended;
    boolean ready;

    Claim(Attempt member, List<Integer> slots, long pauseAt) {
      this.member = member;
      this.slots = slots;
      this.pauseAt = pauseAt;
    }
  }

  private final NodeProfile node;
  private final Loop loop;
  private final Slots slots;
  private final Allocator allocator;
  private final long pauseAfterMicros;
  private final Host host;
  private final Map<Attempt, Claim> oldestFirst = new LinkedHashMap<>();
  private boolean reviewDue;

  GangReservations(NodeProfile node, Loop loop, Slots slots, Duration pauseAfter, Host host) {
    this.node = node;
    this.loop = loop;
    this.slots = slots;
    this.allocator = slots.allocator();
    this.pauseAfterMicros = Durations.toMicros(pauseAfter);
    this.host = host;
  }

  /** Returns false if a device is not this node's, or has a worker that is not being stopped. */
  boolean claim(Attempt member, GangPosition position) {
    List<Integer> devices =
        position.ownDevices(member.spec).stream().map(node.devices()::indexOf).toList();
    List<Integer> wanted = slotsFor(devices, member.needs.cpus());
    if (devices.contains(-1)
        || oldestFirst.values().stream()
            .anyMatch(
                other ->
                    other.member.phase() != Attempt.Phase.STOPPING
                        && !Collections.disjoint(other.slots, wanted))) {
      return false;
    }
    Claim claim = new Claim(member, wanted, loop.nowMicros() + pauseAfterMicros);
    oldestFirst.put(member, claim);
    member.assign(wanted);
    allocator.admit(member);
    wanted.forEach(slot -> allocator.claim(slot, member));
    reviewAfter(0);
    return true;
  }

  /** Starts a worker that is ready and has been told where its gang meets. */
  void startIfDue(Attempt member) {
    Claim claim = oldestFirst.get(member);
    if (claim != null
        && claim.ready
        && member.phase() == Attempt.Phase.WAITING
        && requireNonNull(member.assignment().position()).master() != null) {
      member.proceed();
    }
  }

  void release(Attempt member) {
    Claim claim = oldestFirst.remove(member);
    if (claim != null) {
      for (int slot : claim.slots) {
        allocator.claim(
            slot,
            oldestFirst.values().stream()
                .filter(other -> other.slots.contains(slot))
                .map(other -> other.member)
                .reduce((older, newer) -> newer)
                .orElse(null));
      }
      // Between two gangs, the jobs that the first held up have their turn.
      if (claim.suspended) {
        claim.slots.forEach(allocator::reopen);
      }
    }
  }

  /** Returns the workers of these gangs. */
  List<Attempt> membersOf(Predicate<RunId> gangs) {
    return oldestFirst.keySet().stream().filter(member -> gangs.test(gangOf(member))).toList();
  }

  List<Attempt> membersFrom(String controller) {
    return oldestFirst.keySet().stream()
        .filter(member -> member.run.home().equals(controller))
        .toList();
  }

  private void reviewAfter(long micros) {
    if (!reviewDue) {
      reviewDue = true;
      loop.after(micros, this::review);
    }
  }

  private void review() {
    reviewDue = false;
    Set<Integer> taken = new HashSet<>();
    for (Claim claim : List.copyOf(oldestFirst.values())) {
      if (!claim.ready
          && Collections.disjoint(taken, claim.slots)
          && isClear(claim)
          && !host.awaitsInputs(claim.member)) {
        claim.ready = true;
        host.ready(claim.member);
        startIfDue(claim.member);
      }
      taken.addAll(claim.slots);
    }
    if (oldestFirst.values().stream().anyMatch(claim -> !claim.ready)) {
      reviewAfter(REVIEW_MICROS);
    }
  }

  private List<Integer> slotsFor(List<Integer> devices, int cpus) {
    int stride = node.devices().size();
    return IntStream.range(0, Math.max(cpus, devices.size()))
        .map(number -> devices.get(number % devices.size()) + number / devices.size() * stride)
        .filter(slot -> slot < node.slots())
        .boxed()
        .toList();
  }

  private Stream<Integer> slotsOfGang(Claim claim) {
    return oldestFirst.values().stream()
        .filter(other -> gangOf(other.member).equals(gangOf(claim.member)))
        .flatMap(other -> other.slots.stream());
  }

  private static RunId gangOf(Attempt member) {
    return requireNonNull(member.assignment().position()).gang();
  }

  private boolean isClear(Claim claim) {
    if (!claim.suspended) {
      // Pausing jobs gains nothing while any worker of the gang waits for one that cannot be.
      List<Integer> pinned =
          slotsOfGang(claim).filter(slot -> allocator.pinnedMicros(slot) > 0).toList();
      boolean mayWait = loop.nowMicros() < claim.pauseAt || !pinned.isEmpty();
      List<Integer> awaited = pinned.isEmpty() ? claim.slots : pinned;
      // Paused jobs keep their memory and GPUs, so none is paused while a gang needs some of those.
      if ((mayWait && slots.queue().needs(awaited, claim.member.arrival))
          || allocator.isOverdrawn()) {
        return false;
      }
      claim.suspended = true;
      claim.slots.forEach(slot -> allocator.suspend(slot, loop.nowMicros()));
      slots.queue().freed();
      slots.reschedule();
    }
    return allocator.residents().stream()
        .noneMatch(
            job ->
                !job.run.ofGangWorker()
                    && !Collections.disjoint(claim.slots, job.slots())
                    && job.phase() != Attempt.Phase.PAUSED
                    && job.phase() != Attempt.Phase.FINISHING
                    && job.phase() != Attempt.Phase.WAITING);
  }
}
