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
      requireRoom(job, servers);
    }
  }

  private static void requireRoom(Job job, List<Server> servers) {
    int cpus = job.description().cpus();
    for (int index = 0; cpus > 1 && index < servers.size(); index++) {
      Server server = servers.get(index);
      if (job.runsOn(index) && server.queue() && server.slots() < cpus) {
        throw new IllegalArgumentException(
            "job %s needs %d cpus, but has a time for server %s, which has %d slots"
                .formatted(job.id(), cpus, server.id(), server.slots()));
      }
    }
  }
}
