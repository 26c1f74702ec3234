package dev.edgewise.node.core.port;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobState;
import dev.edgewise.node.model.run.Answer;
import dev.edgewise.node.model.run.ResourceUsage;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One way to run attempts: as handlers and commands on this machine, or as tasks of a Nomad
 * cluster.
 *
 * <ol>
 *   <li>Every method here and of {@link Task} is called on the node's loop and never blocks, unless
 *       it says so.
 *   <li>Callbacks come on that loop, never from inside the call that caused them.
 *   <li>{@link Listener#ended} comes exactly once and last, also when the attempt could not start.
 *       By then its log is whole, and none of its processes is left on this machine.
 * </ol>
 *
 * @param <A> what it must be told of an attempt
 */
public interface Driver<A> {
  /** Starts an attempt, in the directory that holds its inputs if it has any. */
  Task start(A attempt, Listener listener);

  /**
   * Takes up the given attempts, which an earlier process of this node started, and ends what that
   * process left of any other. Call it before the first start, and later only for tasks of another
   * scheduler. A driver whose attempts die with the node is given none, and may block.
   */
  Map<A, Task> recover(Map<A, Listener> survivors);

  /** A started attempt. Calls after its end are ignored. */
  interface Task {
    /** Asks it to stop using the processor; {@link Listener#paused} says when it has, if it can. */
    void pause();

    /** Lets it go on, or withdraws a pause that has not taken effect. */
    void resume();

    /** Ends it, running or paused: politely at first, and by force after a grace period. */
    void stop();

    void usage(Reply<ResourceUsage> reply);
  }

  /** Hears what became of an attempt. */
  interface Listener {
    /** A pause took effect. It may arrive after a {@code resume}, and then means nothing. */
    default void paused() {}

    /** The job's own code has ended by itself. Cleaning up and storing outputs may take longer. */
    default void exited() {}

    /** What it used in all. If this comes, it comes just before {@link #ended}. */
    default void used(ResourceUsage usage) {}

    void ended(Ending ending);
  }

  /** How an attempt ended. */
  sealed interface Ending {}

  /** A command ended; the code is 128 plus the signal if one killed it. */
  record Exited(int code) implements Ending {}

  /** A handler returned. */
  record Returned(@Nullable JsonNode result) implements Ending {}

  /** An instance of a function answered a call with success. */
  record Answered(Answer answer) implements Ending {}

  /** A call never reached its instance, which had gone, so nothing of it has run. */
  record Undelivered(String reason) implements Ending {}

  /** A handler threw, or the attempt could not start. */
  record Failed(String reason) implements Ending {}

  /** The driver has its own account of it: another scheduler ran it, or it went past a limit. */
  record Reported(JobState state, @Nullable Integer exitCode, @Nullable String reason)
      implements Ending {}

  /** It ended as the other says, and these outputs are on this node's disk. */
  record Produced(Ending ending, List<JobOutput> outputs) implements Ending {}
}
