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
   * Returns the size of each of a job's tmpfs mounts. The kernel ignores them when it picks a
   * process to kill for memory, so without this a job that fills them could get another job killed.
   */
  long scratchBytes(JobSpec job) {
    return Math.max(1 << 20, job.memory() == null ? memory.bytes() / 4 : job.memory().bytes());
  }

  /**
   * Returns the job's {@code oom_score_adj}. When memory runs out, the kernel then kills any job
   * before the node, and one that declared no memory before one that keeps to what it declared.
   */
  int oomScore(JobSpec job) {
    long share = 1_000 * Sizes.declaredMemory(job) / Math.max(1, memory.bytes());
    return level.enforcesLimits() ? (int) Math.max(100, 1_000 - share) : 1_000;
  }
}
