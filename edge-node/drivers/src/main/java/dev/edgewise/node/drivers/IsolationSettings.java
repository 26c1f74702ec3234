package dev.edgewise.node.drivers;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.model.run.Sizes;
import java.nio.file.Path;
import java.util.List;

/**
 * How a node contains its commands.
 *
 * @param memory for all its jobs together
 * @param processes the most for one attempt, threads included
 * @param workDir the most that one attempt's directory may hold
 * @param minFreeDisk below which the node takes no jobs
 * @param network whether the sandbox and containers have the machine's network, or none
 * @param sharedPaths what the sandbox shows besides the system
 * @param privatePaths the node's own files, which it never shows
 */
public record IsolationSettings(
    Isolation level,
    ByteSize memory,
    int processes,
    ByteSize workDir,
    ByteSize minFreeDisk,
    boolean network,
    List<Path> sharedPaths,
    List<Path> privatePaths) {

  /**
   * Returns the most that each of a job's directories in memory holds. The kernel does not count
   * those when it picks a process to kill, so a job with no limit of its own could have another
   * killed.
   */
  long scratchBytes(JobSpec job) {
    return Math.max(1 << 20, job.memory() == null ? memory.bytes() / 4 : job.memory().bytes());
  }

  /**
   * Puts every job before the node when the kernel must kill. A job that keeps within the memory
   * that it declared comes after any that declared none.
   */
  int oomScore(JobSpec job) {
    long share = 1_000 * Sizes.declaredMemory(job) / Math.max(1, memory.bytes());
    return level.enforcesLimits() ? (int) Math.max(100, 1_000 - share) : 1_000;
  }
}
