package dev.edgewise.coordinator.cloud;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.node.protocol.Order;
import dev.edgewise.node.protocol.Outcome;
import dev.edgewise.node.protocol.PeerMessage;
import java.io.OutputStream;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One run that was given to Nomad. On the coordinator's loop, except for its log and offset. */
final class NomadRun {
  record Saved(
      String id,
      Order order,
      Backend.Purchase purchase,
      Instant placeBy,
      Budgets.Lease lease,
      @Nullable Instant startedAt,
      @Nullable Outcome outcome,
      boolean forgotten) {}

  final String id;
  final Order order;
  final Backend.Purchase purchase;
  final Instant placeBy;
  final AtomicLong logOffset = new AtomicLong();
  Budgets.Lease lease;
  @Nullable Instant startedAt;
  @Nullable Outcome outcome;
  @Nullable OutputStream log;
  boolean forgotten;
  boolean reported;
  boolean purged;
  boolean busy;
  long dueMicros;

  NomadRun(Saved saved) {
    id = saved.id();
    order = saved.order();
    purchase = saved.purchase();
    placeBy = saved.placeBy();
    lease = saved.lease();
    startedAt = saved.startedAt();
    outcome = saved.outcome();
    reported = outcome != null;
    forgotten = saved.forgotten();
  }

  Saved saved() {
    return new Saved(id, order, purchase, placeBy, lease, startedAt, outcome, forgotten);
  }

  Spend.Machine describe() {
    return new Spend.Machine(
        id,
        lease.tier(),
        purchase.type().name(),
        lease.tenant(),
        forgotten || outcome != null ? "stopping" : startedAt == null ? "starting" : "running",
        lease.until());
  }

  /** Returns what its home may be told. */
  PeerMessage.ToHome news() {
    return reported
        ? new PeerMessage.Finished(order.run(), requireNonNull(outcome))
        : new PeerMessage.Progress(
            order.run(),
            startedAt == null ? JobState.QUEUED : JobState.RUNNING,
            null,
            startedAt,
            0);
  }
}
