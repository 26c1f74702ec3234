package dev.edgewise.node.protocol;

import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.learning.forecast.Outlook;
import java.time.Duration;
import java.util.List;

/**
 * Moves jobs' files.
 *
 * <ol>
 *   <li>Every method is called on the node's loop and never blocks.
 *   <li>A reply comes on that loop, never from inside the call. After a retryable refusal the same
 *       call may be made again; any other fails the attempt.
 * </ol>
 */
public interface Cargo {
  /** How long an output waits for room. Not for ever: its own job's inputs may be in the way. */
  Duration PATIENCE_FOR_ROOM = Duration.ofMinutes(15);

  /** Returns how long a job's inputs would take to reach a worker, given what is cached where. */
  Outlook transferMicros(String tenant, JobSpec job, String home, NodeProfile worker);

  /** Puts an attempt's inputs where the {@link Launcher} will find them. */
  void stage(Order order, Reply<Boolean> staged);

  /** Drops the inputs of an attempt that will not start. No reply to {@link #stage} follows. */
  void discard(Order order);

  /** Copies an attempt's outputs from its worker to this node's disk. */
  void collect(String worker, String tenant, List<JobOutput> outputs, Reply<Boolean> durable);
}
