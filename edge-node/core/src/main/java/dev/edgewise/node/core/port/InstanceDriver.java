package dev.edgewise.node.core.port;

import dev.edgewise.node.model.run.Assignment;
import java.util.function.Consumer;

/**
 * Runs the instances of functions on this machine, and passes calls to them.
 *
 * <ol>
 *   <li>Every method is called on the node's loop and never blocks. Callbacks come on that loop,
 *       never from inside the call that caused them.
 *   <li>An instance is given one call at a time, and none before it is ready.
 *   <li>{@link Listener#ended} comes exactly once, when none of the instance's processes is left. A
 *       call that was under way then ends straight after it.
 * </ol>
 */
public interface InstanceDriver {
  /** Starts an instance, which has been staged as a job is. */
  Server start(Assignment instance, Listener listener);

  /** A started instance. */
  interface Server {
    /** Sends a staged call. It ends exactly once, as {@link Driver.Answered} if it succeeds. */
    void call(Assignment call, int version, Consumer<Driver.Ending> ended);

    /** Ends it: politely at first, and by force after a short while. */
    void stop();

    /** Returns the latest that it wrote. */
    String output();
  }

  /** Hears what became of an instance. */
  interface Listener {
    /** It listens, and holds that much memory; zero if that is unknown. */
    void ready(long memoryBytes);

    /** The words follow "the instance", such as "exited with code 1". */
    void ended(String how);
  }
}
