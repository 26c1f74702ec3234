package dev.edgewise.node.core.port;

import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The journal with a home's reads. A read sees the records appended before it, unless the disk is
 * failing.
 */
public interface JobStore extends Journal {
  /** Finished jobs, newest first, and whether older ones match too. */
  record Finished(List<JobRecord> jobs, boolean more) {}

  void find(String tenant, String id, Reply<Optional<JobRecord>> found);

  /** Finds a job's id that a task of the array could have. */
  void findTaskId(String tenant, String array, Reply<Optional<String>> found);

  void decision(long key, Reply<Optional<PlacementDecision>> found);

  /** Stops early once the jobs pass the limit of bytes. */
  void finishedJobs(JobFilter filter, long maxBytes, Reply<Finished> found);

  /**
   * Counts all the finished jobs that match, by the label of their state, but for those that were
   * run again.
   */
  void countFinished(JobFilter filter, Reply<Map<String, Long>> counts);
}
