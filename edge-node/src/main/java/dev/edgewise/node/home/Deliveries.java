package dev.edgewise.node.home;

import dev.edgewise.node.protocol.Cargo;
import dev.edgewise.node.protocol.LogKeeper;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.Outcome;
import dev.edgewise.node.protocol.PeerMessage;
import dev.edgewise.node.protocol.Reply;
import dev.edgewise.node.protocol.RunAt;
import dev.edgewise.node.protocol.RunId;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Brings an attempt's outputs home before its outcome counts. The worker keeps both till then. */
final class Deliveries {
  private static final long RETRY_MICROS = 1_000_000;

  /**
   * An outcome on its way, with its log if the worker will not stay. It is wanted for as long as
   * its run is the job's current one.
   */
  record Delivery(
      String worker,
      boolean withLog,
      String tenant,
      PeerMessage.Finished finished,
      BooleanSupplier wanted,
      Consumer<Outcome> arrived) {}

  private final Loop loop;
  private final Cargo cargo;
  private final LogKeeper logs;
  private final Set<RunId> underWay = new HashSet<>();

  Deliveries(Loop loop, Cargo cargo, LogKeeper logs) {
    this.logs = logs;
    this.loop = loop;
    this.cargo = cargo;
  }

  void begin(Delivery delivery) {
    RunId run = delivery.finished().run();
    if (delivery.withLog()) {
      if (underWay.add(run)) {
        logs.keep(new RunAt(delivery.worker(), run), () -> collect(delivery, 0));
      }
    } else if (delivery.finished().outcome().outputs().isEmpty()) {
      delivery.arrived().accept(delivery.finished().outcome());
    } else if (underWay.add(run)) {
      collect(delivery, 0);
    }
  }

  private void collect(Delivery delivery, long microsWithoutRoom) {
    Outcome outcome = delivery.finished().outcome();
    if (!delivery.wanted().getAsBoolean()) {
      end(delivery, outcome);
      return;
    }
    cargo.collect(
        delivery.worker(),
        delivery.tenant(),
        outcome.outputs(),
        Reply.of(
            durable -> end(delivery, outcome),
            refusal -> {
              long waited = refusal.status() == 429 ? microsWithoutRoom + RETRY_MICROS : 0;
              if (refusal.isRetryable() && waited <= Cargo.PATIENCE_FOR_ROOM.toNanos() / 1_000) {
                loop.after(RETRY_MICROS, () -> collect(delivery, waited));
              } else {
                end(delivery, outcome.withOutputsLost(refusal.getMessage()));
              }
            }));
  }

  private void end(Delivery delivery, Outcome outcome) {
    underWay.remove(delivery.finished().run());
    if (delivery.wanted().getAsBoolean()) {
      delivery.arrived().accept(outcome);
    }
  }
}
