package dev.edgewise.loadtests.stations;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** A connection to a node's event bus. */
public interface ControllerLink extends Closeable {
  /** Opens links. A node's refusal, or its absence, is an {@link EdgewiseException}. */
  interface Dialler {
    ControllerLink dial() throws IOException;
  }

  /**
   * Sends the requests together, and returns the answers in their order. A refusal is thrown as an
   * {@link EdgewiseException}, and ends the link's use.
   */
  <T> List<T> ask(String address, List<? extends Record> requests, Class<T> answer)
      throws IOException;
}
