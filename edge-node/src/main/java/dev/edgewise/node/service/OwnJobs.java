package dev.edgewise.node.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.home.Decision;
import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.home.OpenJob;
import dev.edgewise.node.home.Stage;
import dev.edgewise.node.journal.JobFilter;
import dev.edgewise.node.journal.Journal;
import dev.edgewise.node.protocol.Sizes;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The jobs whose home this node is: the open ones from memory, and the rest from the journal. */
final class OwnJobs {
  private static final int MAX_HELD_ANSWERS = 20_000;
  private static final long MAX_PAGE_BYTES = 2 << 20;

  private final Core core;
  private final Calls calls;
  private final Context context;
  private final Journal journal;
  private final String name;
  private int heldAnswers;

  OwnJobs(Core core, Calls calls, Context context, Journal journal) {
    this.core = core;
    this.calls = calls;
    this.context = context;
    this.journal = journal;
    this.name = core.profile().name();
  }

  Future<Query.Found> get(String tenant, String id, Duration hold) {
    Optional<OpenJob> open = core.home().jobs().accepted(tenant, id);
    if (open.isEmpty()) {
      return stored(tenant, id)
          .map(record -> Query.Found.of(record.toJob(name, null), record.history()));
    }
    return hold.isZero() ? Future.succeededFuture(found(open.get())) : onceFinal(open.get(), hold);
  }

  Future<Query.Found> cancel(String tenant, String id) {
    Optional<OpenJob> open = core.home().jobs().accepted(tenant, id);
    if (open.isEmpty()) {
      return get(tenant, id, Duration.ZERO);
    }
    core.home().cancel(open.get());
    // Not counted among the held answers: cancelling must work on a node that is swamped.
    return hold(open.get(), Duration.ofSeconds(3))
        .map(
            found -> {
              if (!found.job().state().isFinal()) {
                throw new EdgewiseException(
                    503,
                    name
                        + " could not cancel the job yet, because of its disk or a hand-over; try again");
              }
              return found;
            });
  }

  private Future<Query.Found> onceFinal(OpenJob job, Duration longest) {
    if (heldAnswers >= MAX_HELD_ANSWERS) {
      return Future.failedFuture(
          new EdgewiseException(
              429, "%s is at its limit of %d waiting requests".formatted(name, MAX_HELD_ANSWERS)));
    }
    heldAnswers++;
    return hold(job, longest).andThen(done -> heldAnswers--);
  }

  private Future<Query.Found> hold(OpenJob job, Duration longest) {
    Promise<Void> due = Promise.promise();
    Runnable withdraw = job.onceFinal(due::tryComplete);
    long timer =
        context.owner().setTimer(Math.max(1, longest.toMillis()), expired -> due.tryComplete());
    return due.future()
        .map(
            done -> {
              withdraw.run();
              context.owner().cancelTimer(timer);
              return found(job);
            });
  }

  private static Query.Found found(OpenJob job) {
    return Query.Found.of(job.toJob(), job.durable().history());
  }

  private Future<JobRecord> stored(String tenant, String id) {
    return Refusals.<Optional<JobRecord>>future(reply -> journal.find(tenant, id, reply))
        .map(
            record ->
                record
                    .filter(own -> !(own.history().stage() instanceof Stage.Moved))
                    .orElseThrow(
                        () -> new EdgewiseException(404, "no job '" + id + "' at " + name)));
  }

  Future<Explanation> explain(String tenant, String id) {
    return stored(tenant, id)
        .compose(
            record -> {
              Job job =
                  core.home()
                      .jobs()
                      .accepted(tenant, id)
                      .map(OpenJob::toJob)
                      .orElseGet(() -> record.toJob(name, null));
              return status(record.history().stage(), job)
                  .compose(
                      status ->
                          Refusals.<Optional<Decision>>future(
                                  reply -> journal.decision(record.key(), reply))
                              .map(
                                  decision ->
                                      decision.orElse(Decision.UNKNOWN).explain(job, status)));
            });
  }

  private Future<String> status(Stage stage, Job job) {
    if (stage instanceof Stage.Dispatched out) {
      return calls
          .ask(out.node(), new Query.DescribeRun(out.run()))
          .map(doing -> "It is " + doing + ".")
          .otherwise("It was sent to " + out.node() + ", which does not answer now.");
    }
    String state =
        job.state().isFinal() ? "It ended as " + job.state().label() : "It is waiting at " + name;
    return Future.succeededFuture(state + (job.reason() == null ? "" : ": " + job.reason()) + ".");
  }

  Future<Query.Recent> recent(Query.RecentJobs query) {
    long changes = core.home().changes();
    if (changes == query.knownChanges()) {
      return Future.succeededFuture(new Query.Recent(changes, List.of()));
    }
    return list(new JobFilter(null, null, Long.MAX_VALUE, query.limit()))
        .map(
            listing ->
                new Query.Recent(
                    changes, listing.jobs().stream().map(OwnJobs::withoutData).toList()));
  }

  private static Query.Keyed withoutData(Query.Keyed keyed) {
    ObjectNode job =
        ((ObjectNode) Wire.tree(keyed.job())).remove(List.of("payload", "env", "result"));
    return new Query.Keyed(keyed.key(), Wire.mapper().convertValue(job, Job.class));
  }

  Future<Query.Listing> list(JobFilter filter) {
    JobState state = filter.state();
    Future<Journal.Finished> finished =
        state == null || state.isFinal()
            ? Refusals.future(reply -> journal.finishedJobs(filter, MAX_PAGE_BYTES, reply))
            : Future.succeededFuture(new Journal.Finished(List.of(), false));
    return finished.map(
        stored -> {
          NavigableMap<Long, Job> newestFirst = new TreeMap<>(Comparator.reverseOrder());
          core.home()
              .jobs()
              .newestBefore(filter.beforeKey())
              .map(job -> new Query.Keyed(job.durable().key(), job.toJob()))
              .filter(keyed -> filter.matches(keyed.job()))
              .limit(filter.limit() + 1L)
              .forEach(keyed -> newestFirst.put(keyed.key(), keyed.job()));
          stored.jobs().forEach(record -> newestFirst.put(record.key(), record.toJob(name, null)));
          // Below the last finished job that was read, unread ones would be skipped.
          long floor =
              stored.more() ? stored.jobs().get(stored.jobs().size() - 1).key() : Long.MIN_VALUE;
          return page(newestFirst.headMap(floor, true), filter.limit(), stored.more());
        });
  }

  private static Query.Listing page(Map<Long, Job> newestFirst, int limit, boolean moreBelow) {
    List<Query.Keyed> jobs = new ArrayList<>();
    long bytes = 0;
    for (Map.Entry<Long, Job> next : newestFirst.entrySet()) {
      if (jobs.size() == limit || bytes >= MAX_PAGE_BYTES) {
        break;
      }
      jobs.add(new Query.Keyed(next.getKey(), next.getValue()));
      bytes += Sizes.of(next.getValue().spec()) + Sizes.of(next.getValue().result());
    }
    return new Query.Listing(jobs, moreBelow || jobs.size() < newestFirst.size());
  }
}
