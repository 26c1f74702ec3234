package dev.edgewise.node.server;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.node.MachineLease;
import dev.edgewise.node.transport.fleet.FleetMember;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** Notices when a cloud machine's lease has run out without being extended. On the node's loop. */
final class LeaseWatch {
  private static final long LEASE_CHECK_MICROS = 250_000;

  private final FleetMember member;
  private final Loop loop;
  private final CompletableFuture<Void> leaseOver = new CompletableFuture<>();

  LeaseWatch(FleetMember member, Loop loop) {
    this.member = member;
    this.loop = loop;
  }

  /** Does nothing on a node that has no lease. */
  void start() {
    member.lease().ifPresent(this::countDown);
  }

  /** For any thread. */
  CompletionStage<Void> over() {
    return leaseOver;
  }

  /** Counts down from now on the monotonic clock, since the wall clock may be wrong. */
  private void countDown(MachineLease lease) {
    Duration left =
        requireNonNullElse(lease.left(), Duration.between(loop.wallTime(), lease.paidUntil()));
    watchLease(lease, loop.nowMicros() + TimeUnit.MICROSECONDS.convert(left));
  }

  private void watchLease(MachineLease known, long endMicros) {
    MachineLease latest = member.lease().orElseThrow();
    if (!latest.equals(known)) {
      countDown(latest);
    } else if (loop.nowMicros() < endMicros) {
      loop.after(LEASE_CHECK_MICROS, () -> watchLease(known, endMicros));
    } else {
      leaseOver.complete(null);
    }
  }
}
