package dev.edgewise.loadtests.stations;

import dev.edgewise.api.EdgewiseException;
import java.util.List;

/**
 * The stations' way to a node. A refusal, or the node's absence, is an {@link EdgewiseException}.
 */
public interface ControllerLink {
  /** Makes a new connection, in place of any earlier one. */
  void connect();

  /** Sends the requests together, and returns the answers in their order. */
  <T> List<T> ask(String address, List<? extends Record> requests, Class<T> answer);
}
