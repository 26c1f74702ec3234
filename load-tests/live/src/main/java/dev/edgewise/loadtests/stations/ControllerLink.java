package dev.edgewise.loadtests.stations;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.node.uplink.SlotFrames;
import dev.edgewise.node.uplink.UplinkMessages;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;

/**
 * The stations' way to a node. A refusal, or the node's absence, is an {@link EdgewiseException}.
 */
public interface ControllerLink extends AutoCloseable {
  /** Attaches picos that report together, in place of any earlier connection. */
  void attach(List<UplinkMessages.Attach> picos, LongConsumer roundTripNanos);

  /** Sends without waiting for the answer. */
  void send(SlotFrames.Reports reports);

  /**
   * Waits for the grants of the slot last sent. Returns none if they come after that {@link
   * System#nanoTime}.
   */
  Optional<List<Grant>> await(long deadline);

  @Override
  void close();
}
