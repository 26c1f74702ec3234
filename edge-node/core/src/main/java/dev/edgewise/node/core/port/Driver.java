package dev.edgewise.node.core.port;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.JobOutput;
import dev.edgewise.node.model.run.Assignment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Starts attempts on this machine.
 *
 * <ol>
 *   <li>Every method here and of {@link Task} is called on the node's loop and never blocks.
 *   <li>Callbacks come on that loop, never from inside the call that caused them.
 *   <li>{@link Listener#ended} comes exactly once and last, also when the attempt could not start.
 *       By then its log is whole and none of its processes is left.
 * </ol>
 */
public interface Driver {
  /** Starts an attempt, in the directory that holds its inputs if it has any. */
  Task start(Assignment assignment, Listener listener);

  /** A started attempt. Calls after its end are ignored. */
  interface Task {
    /** Asks it to stop using the processor; {@link Listener#paused} says when it has. */
    void pause();

    /** Lets it go on, or withdraws a pause that has not taken effect. */
    void resume();

    /** Ends it, running or paused: politely at first, and by force after a grace period. */
    void stop();
  }

  /** Hears what became of an attempt. */
  interface Listener {
    /** A pause took effect. It may arrive after a {@code resume}, and then means nothing. */
    void paused();

    /** The job's own code has ended by itself. Cleaning up and storing outputs may take longer. */
    void exited();

    void ended(Ending ending);
  }

  /** How an attempt ended. */
  sealed interface Ending {}

  /** A command ended; the code is 128 plus the signal if one killed it. */
  record Exited(int code) implements Ending {}

  /** A handler returned. */
  record Returned(@Nullable JsonNode result) implements Ending {}

  /** A handler threw, or the attempt could not start. */
  record Failed(String reason) implements Ending {}

  /** It ended as the other says, and these outputs are on this node's disk. */
  record Produced(Ending ending, List<JobOutput> outputs) implements Ending {}
}
