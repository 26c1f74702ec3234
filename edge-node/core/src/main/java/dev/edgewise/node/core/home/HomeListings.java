package dev.edgewise.node.core.home;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.api.Job;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.run.Sizes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Lists this home's jobs, newest first: the open ones from memory, and the rest from the journal.
 */
public final class HomeListings {
  private static final long MAX_PAGE_BYTES = 2 << 20;

  private final Home home;
  private final JobStore store;

  public HomeListings(Home home, JobStore store) {

    this.home = home;
    this.store = store;
  }

  public void list(Queries.ListJobs query, Reply<Queries.Listing> reply) {
    JobFilter filter = query.filter();
    Reply<JobStore.Finished> merging = reply.mapping(stored -> merge(filter, stored));
    if (!filter.finalStates().isEmpty()) {
      store.finishedJobs(filter, MAX_PAGE_BYTES, merging);
    } else {
      merging.ok(new JobStore.Finished(List.of(), false));
    }
  }

  public void recent(Queries.RecentJobs query, Reply<Queries.Recent> reply) {
    long changes = home.changes();
    if (changes == query.knownChanges()) {
      reply.ok(new Queries.Recent(changes, List.of()));
    } else {
      list(
          new Queries.ListJobs(new JobFilter(null, null, Long.MAX_VALUE, query.limit())),
          reply.mapping(
              listing ->
                  new Queries.Recent(
                      changes, listing.jobs().stream().map(HomeListings::withoutData).toList())));
    }
  }

  private Queries.Listing merge(JobFilter filter, JobStore.Finished stored) {
    NavigableMap<Long, Job> newestFirst = new TreeMap<>(Comparator.reverseOrder());
    home.jobs()
        .newestBefore(filter.beforeKey())
        .filter(job -> job.matches(filter))
        .map(job -> new Queries.Keyed(job.durable().key(), job.toJob()))
        .limit(filter.limit() + 1L)
        .forEach(keyed -> newestFirst.put(keyed.key(), keyed.job()));
    stored.jobs().forEach(record -> newestFirst.put(record.key(), home.show(record)));
    // Below the last finished job that was read, unread ones would be skipped.
    long floor = stored.more() ? stored.jobs().get(stored.jobs().size() - 1).key() : Long.MIN_VALUE;
    return page(newestFirst.headMap(floor, true), filter.limit(), stored.more());
  }

  private static Queries.Listing page(Map<Long, Job> newestFirst, int limit, boolean moreBelow) {
    List<Queries.Keyed> jobs = new ArrayList<>();
    long bytes = 0;
    for (Map.Entry<Long, Job> next : newestFirst.entrySet()) {
      if (jobs.size() == limit || bytes >= MAX_PAGE_BYTES) {
        break;
      }
      jobs.add(new Queries.Keyed(next.getKey(), next.getValue()));
      Job job = next.getValue();
      bytes += Sizes.of(job.spec()) + Sizes.of(job.result()) + Sizes.ofOutputs(job.produced());
    }
    return new Queries.Listing(jobs, moreBelow || jobs.size() < newestFirst.size());
  }

  private static Queries.Keyed withoutData(Queries.Keyed keyed) {
    ObjectNode job =
        ((ObjectNode) Wire.tree(keyed.job())).remove(List.of("payload", "env", "result"));
    return new Queries.Keyed(keyed.key(), Wire.mapper().convertValue(job, Job.class));
  }
}
