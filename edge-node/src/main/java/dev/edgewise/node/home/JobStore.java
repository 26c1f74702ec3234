package dev.edgewise.node.home;

import dev.edgewise.node.protocol.Reply;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A home's part of the journal.
 *
 * <ol>
 *   <li>No call blocks. Writes become durable in the order asked, together with the worker's.
 *   <li>Callbacks come on the node's loop, and never before those of earlier writes, except that a
 *       failing disk does not hold up reads and refusals.
 *   <li>Only {@link #add} gives up. Other writes are tried until the disk takes them.
 * </ol>
 */
public interface JobStore {
  /** Writes a new job, or refuses it if the disk fails. */
  void add(JobRecord job, Decision decision, Reply<JobRecord> durable);

  /** Writes a job's new history, and the decision behind it if there is a new one. */
  void update(JobRecord job, @Nullable Decision decision, Runnable durable);

  /** Calls back once every write asked for so far is durable. */
  void afterWrites(Runnable durable);

  void find(String tenant, String id, Reply<Optional<JobRecord>> found);

  /** Says what is wrong with the disk, while writes are failing. */
  Optional<String> failure();
}
