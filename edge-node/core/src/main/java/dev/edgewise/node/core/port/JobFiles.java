package dev.edgewise.node.core.port;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.Assignment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Moves jobs' files.
 *
 * <ol>
 *   <li>Every method is called on the node's loop and never blocks.
 *   <li>A reply comes on that loop, never from inside the call. After a retryable refusal the same
 *       call may be made again; any other fails the attempt.
 * </ol>
 */
public interface JobFiles {
  /**
   * How long an output waits for room. It must give up, as its own job's inputs may fill the disk.
   */
  Duration WAIT_FOR_ROOM = Duration.ofMinutes(15);

  /** Says why a job could never get its inputs, if so. Its uploads count as used. */
  Optional<EdgewiseException> objection(String tenant, JobSpec job);

  /** Returns how long a job's inputs would take to reach a worker, given what is cached where. */
  Outlook transferMicros(String tenant, JobSpec job, String home, NodeProfile worker);

  /** Returns, by checksum, the nodes of a worker's site that made some of a job's inputs. */
  Map<String, String> nearby(String tenant, JobSpec job, String worker);

  /** Puts an attempt's inputs where the {@link Driver} will find them. */
  void stage(Assignment assignment, Reply<Boolean> staged);

  /** Drops the inputs of an attempt that will not start. No reply to {@link #stage} follows. */
  void discard(Assignment assignment);

  /** Copies an attempt's outputs from its worker to this node's disk. */
  void collect(String worker, String tenant, List<JobOutput> outputs, Reply<Boolean> durable);

  /**
   * Lets an uploaded payload go first when room is short, or a stream of frames would fill the
   * disk.
   */
  void callEnded(String tenant, JobSpec call);

  /** Copies files that another home keeps. What it has dropped is passed over. */
  void inherit(String from, List<StoredFile> kept, Reply<Boolean> durable);

  /**
   * Copies a home's files to its standby. It is refused if an input does not fit. Outputs are kept
   * as far as there is room, and go first when the standby needs that.
   */
  void standBy(String home, List<StoredFile> kept, Reply<Boolean> durable);
}
