package dev.edgewise.node.core.function;

import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.model.run.Assignment;
import java.util.function.Consumer;

/**
 * A call on this worker. It waits for its function to be warm, then for its slots, and last for an
 * instance. No method may lead straight back into {@link Instances}.
 */
public interface Call extends Seat {
  Assignment assignment();

  /**
   * Returns whether it keeps its slots while an instance starts, as it would not get one otherwise.
   */
  boolean insists();

  /** It may queue for its slots. If its function is still cold, that is for lack of room. */
  void queue(boolean warm);

  /** It must give up its slots, and wait for its function to be warm. */
  void unseat();

  void served(Lease lease);

  /** It goes back to its home, to be placed again. */
  void handBack();

  /** It cannot run here, and fails unless its home has another node for it. */
  void refused(String reason);

  /**
   * An instance that is kept for one call. Either start the call or give the instance back, once.
   */
  interface Lease {
    void start(Consumer<Driver.Ending> ended);

    /** Ends a call that has started, and its instance with it. */
    void abort(boolean timedOut);

    void giveBack();
  }
}
