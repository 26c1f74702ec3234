package dev.edgewise.algorithms.ondisc.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The jobs that a node counts in its summary, although they cannot start yet. */
final class ExpectedJobs<J> {
  private final SizeModel model;
  private final Map<J, QueuedJob<J>> jobs = new HashMap<>();
  private final Map<String, WaitingJobs<J>> byTenant = new LinkedHashMap<>();
  private long arrivals;

  ExpectedJobs(SizeModel model) {
    this.model = model;
  }

  void add(J handle, Request request) {
    remove(handle);
    QueuedJob<J> job = new QueuedJob<>(handle, request, arrivals++, 0);
    jobs.put(handle, job);
    byTenant.computeIfAbsent(request.tenant(), unused -> new WaitingJobs<>(model)).add(job);
  }

  void remove(J handle) {
    QueuedJob<J> job = jobs.remove(handle);
    if (job != null) {
      WaitingJobs<J> ofTenant = requireNonNull(byTenant.get(job.request.tenant()));
      ofTenant.remove(job);
      if (ofTenant.isEmpty()) {
        byTenant.remove(job.request.tenant());
      }
    }
  }

  void learned(SizeClass sizeClass) {
    byTenant.values().forEach(ofTenant -> ofTenant.learned(sizeClass));
  }

  /** Returns each tenant's buckets, in a map and lists that the caller may add to. */
  Map<String, List<Bucket>> buckets() {
    Map<String, List<Bucket>> buckets = new LinkedHashMap<>();
    byTenant.forEach(
        (tenant, ofTenant) ->
            ofTenant.countInto(buckets.computeIfAbsent(tenant, unused -> new ArrayList<>())));
    return buckets;
  }
}
