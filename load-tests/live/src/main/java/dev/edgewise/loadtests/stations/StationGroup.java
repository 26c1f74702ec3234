package dev.edgewise.loadtests.stations;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.node.uplink.SlotFrames;
import dev.edgewise.node.uplink.UplinkMessages;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** The stations of one node. They dial it again when it has gone. */
final class StationGroup {
  private static final long REDIAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final List<UplinkMessages.Attach> picos;
  private final ControllerLink link;
  private final LongConsumer roundTripNanos;
  private final Consumer<String> notes;
  private boolean attached;
  private long redialAt;

  StationGroup(
      List<UplinkMessages.Attach> picos,
      ControllerLink link,
      LongConsumer roundTripNanos,
      Consumer<String> notes) {
    this.picos = picos;
    this.link = link;
    this.roundTripNanos = roundTripNanos;
    this.notes = notes;
  }

  int size() {
    return picos.size();
  }

  boolean isAttached() {
    return attached;
  }

  void attach() {
    link.attach(picos, roundTripNanos);
    attached = true;
  }

  /** Call it between slots, since it may take long. */
  void redialIfDue() {
    if (!attached && System.nanoTime() - redialAt >= 0) {
      try {
        attach();
        notes.accept("the controller answers again");
      } catch (EdgewiseException failure) {
        detach(failure);
      }
    }
  }

  void send(SlotFrames.Reports reports) {
    try {
      if (attached) {
        link.send(reports);
      }
    } catch (EdgewiseException failure) {
      detach(failure);
    }
  }

  Optional<List<Grant>> await(long deadline) {
    try {
      return attached ? link.await(deadline) : Optional.empty();
    } catch (EdgewiseException failure) {
      detach(failure);
      return Optional.empty();
    }
  }

  private void detach(EdgewiseException failure) {
    if (!failure.isRetryable()) {
      throw failure;
    }
    notes.accept("decoding locally until the controller answers: " + failure.getMessage());
    attached = false;
    redialAt = System.nanoTime() + REDIAL_NANOS;
  }
}
