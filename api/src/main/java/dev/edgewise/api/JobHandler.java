package dev.edgewise.api;

import org.jspecify.annotations.Nullable;

/**
 * A kind of job that runs inside the node's JVM. List the class in {@code
 * META-INF/services/dev.edgewise.api.JobHandler} and put its jar in the node's plug-in directory.
 *
 * <ol>
 *   <li>One instance serves all jobs, several at once, each on a thread of its own. It may block.
 *   <li>It can be paused only in {@link JobContext#checkpoint()}, so long work should call that
 *       every few milliseconds.
 *   <li>Cancelling and timing out interrupt its thread.
 *   <li>Returning means success. Anything thrown fails the attempt.
 * </ol>
 */
public interface JobHandler {
  /** Returns the name that jobs give as their {@code handler}. */
  String name();

  /** Runs one attempt. The result is anything Jackson can turn into at most 1 MiB of JSON. */
  @Nullable Object run(JobContext job) throws Exception;

  /**
   * Returns true to have {@link #run} called on the node's event loop, which saves two changes of
   * thread for each job. Such a handler must return within microseconds and never block, or the
   * whole node stands still. It cannot be paused, stopped or timed out, and must not call {@link
   * JobContext#directory()}. It may log 65,536 characters. A job that has inputs or outputs still
   * gets a thread.
   */
  default boolean isNonBlocking() {
    return false;
  }
}
