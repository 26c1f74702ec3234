package dev.edgewise.node.core.home;

import dev.edgewise.node.core.port.Custody;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.LogCollector;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.RunLocation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Brings an attempt's outputs home before its outcome counts. The worker keeps both till then. */
final class OutcomeCollector {
  private static final long RETRY_MICROS = 1_000_000;

  /**
   * An outcome on its way, with the logs of the workers that will not stay. It is wanted for as
   * long as its run is the job's current one.
   */
  record Delivery(
      String worker,
      List<RunLocation> logs,
      String tenant,
      PeerMessage.Finished finished,
      BooleanSupplier wanted,
      Consumer<AttemptOutcome> arrived) {}

  private final Loop loop;
  private final JobFiles jobFiles;
  private final LogCollector logs;
  private final Custody custody;
  private final Map<RunId, Delivery> underWay = new HashMap<>();

  OutcomeCollector(Loop loop, JobFiles jobFiles, LogCollector logs, Custody custody) {
    this.custody = custody;
    this.logs = logs;
    this.loop = loop;
    this.jobFiles = jobFiles;
  }

  void begin(Delivery delivery) {
    if (!delivery.logs().isEmpty()) {
      if (isNew(delivery)) {
        keepLogs(delivery, 0);
      }
    } else if (delivery.finished().outcome().outputs().isEmpty()) {
      delivery.arrived().accept(delivery.finished().outcome());
    } else if (isNew(delivery)) {
      collect(delivery, 0);
    }
  }

  /** One that is no longer wanted may be for a job that was parked, and has been taken up again. */
  private boolean isNew(Delivery delivery) {
    Delivery earlier = underWay.get(delivery.finished().run());
    boolean isNew = earlier == null || !earlier.wanted().getAsBoolean();
    if (isNew) {
      underWay.put(delivery.finished().run(), delivery);
    }
    return isNew;
  }

  private void keepLogs(Delivery delivery, int next) {
    if (next == delivery.logs().size()) {
      collect(delivery, 0);
    } else {
      logs.keep(delivery.logs().get(next), () -> keepLogs(delivery, next + 1));
    }
  }

  private void collect(Delivery delivery, long microsWithoutRoom) {
    AttemptOutcome outcome = delivery.finished().outcome();
    if (!delivery.wanted().getAsBoolean() || outcome.outputs().isEmpty()) {
      end(delivery, outcome);
      return;
    }
    jobFiles.collect(
        delivery.worker(),
        delivery.tenant(),
        outcome.outputs(),
        Reply.of(
            durable ->
                custody.prepare(
                    StoredFile.ofOutputs(delivery.tenant(), outcome.outputs()).toList(),
                    () -> end(delivery, outcome)),
            refusal -> {
              long waited = refusal.status() == 429 ? microsWithoutRoom + RETRY_MICROS : 0;
              if (refusal.isRetryable() && waited <= JobFiles.WAIT_FOR_ROOM.toNanos() / 1_000) {
                loop.after(RETRY_MICROS, () -> collect(delivery, waited));
              } else {
                end(delivery, outcome.withOutputsLost(refusal.getMessage()));
              }
            }));
  }

  private void end(Delivery delivery, AttemptOutcome outcome) {
    underWay.remove(delivery.finished().run(), delivery);
    if (delivery.wanted().getAsBoolean()) {
      delivery.arrived().accept(outcome);
    }
  }
}
