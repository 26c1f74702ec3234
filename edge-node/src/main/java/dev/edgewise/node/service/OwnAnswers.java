package dev.edgewise.node.service;

import dev.edgewise.node.barrier.Barriers;
import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.calls.ContentQuery;
import dev.edgewise.node.calls.FleetQuery;
import dev.edgewise.node.calls.GangQuery;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.content.Content;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.execution.JobLogs;
import dev.edgewise.node.journal.Journal;
import dev.edgewise.node.peers.Peer;
import dev.edgewise.node.protocol.LogChunk;
import dev.edgewise.node.protocol.RunId;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.stream.Collectors;

/** Takes each query that is put to this node to the part that can answer it. */
public final class OwnAnswers implements Calls.Responder {
  private final Core core;
  private final Context context;
  private final OwnJobs jobs;
  private final JobLogs logs;
  private final Calls calls;
  private final Departure departure;
  private final Content content;
  private final Barriers barriers;
  private final Administration admin;
  private final Activities activities;

  public OwnAnswers(Services services, Context context, Journal journal, Departure departure) {
    this.core = services.core();
    this.logs = services.logs();
    this.calls = services.calls();
    this.content = services.content();
    this.admin = services.admin();
    this.context = context;
    this.jobs = new OwnJobs(core, calls, context, journal);
    this.departure = departure;
    this.barriers = new Barriers(services.loop(), core.worker().holdings()::holds);
    this.activities = new Activities(services);
  }

  @Override
  public Future<?> answer(Query<?> query) {
    if (query instanceof ContentQuery<?> aboutContent) {
      return content.answer(aboutContent);
    } else if (query instanceof GangQuery.Arrive arrival) {
      return barriers.arrive(arrival);
    } else if (query instanceof GangQuery.WorkerEnded end) {
      return barriers.workerEnded(end);
    } else if (query instanceof GangQuery.CheckGang check) {
      return Refusals.<Boolean>future(
          reply ->
              core.marshal()
                  .check(
                      check.tenant(),
                      check.gang(),
                      admin.homes(core).size() <= core.peers().all().size() + 1,
                      reply));
    } else if (query instanceof FleetQuery<?> aboutFleet) {
      return admin.answer(aboutFleet);
    } else if (query instanceof Query.Reaches reaches) {
      return Future.succeededFuture(!calls.isDown(reaches.node()));
    } else if (query instanceof Query.GetJob get) {
      return jobs.get(get.tenant(), get.id(), get.hold());
    } else if (query instanceof Query.CancelJob cancel) {
      return jobs.cancel(cancel.tenant(), cancel.id());
    } else if (query instanceof Query.ExplainJob explain) {
      return jobs.explain(explain.tenant(), explain.id());
    } else if (query instanceof Query.ListJobs list) {
      return jobs.list(list.filter());
    } else if (query instanceof Query.RecentJobs recent) {
      return jobs.recent(recent);
    } else if (query instanceof Query.GetActivity activity) {
      return Future.succeededFuture(activities.own(activity));
    } else if (query instanceof Query.Drain) {
      return Future.succeededFuture(departure.drain());
    } else if (query instanceof Query.Adopt adopt) {
      return content
          .freight()
          .inherit(adopt.from(), adopt.jobs())
          .compose(copied -> departure.adopt(adopt.from(), adopt.jobs()));
    } else if (query instanceof Query.ReadLog read) {
      return readLog(read.run(), read.offset());
    } else if (query instanceof Query.DescribeRun describe) {
      return Future.succeededFuture(core.describe(describe.run()));
    } else if (query instanceof Query.GetDelays) {
      return Future.succeededFuture(
          new Query.Delays(
              core.peers().all().stream()
                  .collect(Collectors.toMap(peer -> peer.profile().name(), Peer::delayMicros))));
    }
    throw new IllegalArgumentException("nothing answers " + query.getClass());
  }

  private Future<LogChunk> readLog(RunId run, long offset) {
    return core.worker().holdings().awaitsStart(run)
        ? Future.succeededFuture(new LogChunk(new byte[0], false))
        : context.executeBlocking(() -> logs.read(run, offset), false);
  }
}
