package dev.edgewise.algorithms.ondisc.model;

import java.util.Comparator;
import java.util.List;

/**
 * Servers, and the jobs to run on them.
 *
 * @param jobs sorted by release; jobs released together keep the order they were given in
 */
public record Instance(List<Server> servers, List<Job> jobs) {
  public Instance {
    servers = List.copyOf(servers);
    jobs = jobs.stream().sorted(Comparator.comparingLong(Job::release)).toList();
    if (jobs.isEmpty()) {
      throw new IllegalArgumentException("an instance needs at least one job");
    }
    for (Job job : jobs) {
      if (job.processing().servers() != servers.size()) {
        throw new IllegalArgumentException(
            "job %s has times for %d servers, not %d"
                .formatted(job.id(), job.processing().servers(), servers.size()));
      }
      job.requireRoom(servers);
    }
  }
}
