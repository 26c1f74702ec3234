package dev.edgewise.node.http;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.Page;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.api.internal.Superstep;
import dev.edgewise.api.internal.client.JobQuery;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.access.Action;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.home.Submissions;
import dev.edgewise.node.protocol.RunId;
import dev.edgewise.node.service.Batches;
import dev.edgewise.node.service.JobList;
import dev.edgewise.node.service.Jobs;
import dev.edgewise.node.service.LogStream;
import dev.edgewise.node.service.Services;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Map;

/** The operations under {@code /v1/jobs}. */
final class JobRoutes {
  static final int DEFAULT_PAGE = 100;
  private static final int MAX_LOG_READERS = 256;

  private final Services services;
  private int logReaders;

  JobRoutes(Services services) {
    this.services = services;
  }

  Map<String, Operation> operations() {
    Jobs jobs = services.jobs();
    return Map.of(
        "submitJob",
        new Operation(Action.SUBMIT, this::submit),
        "submitBatch",
        new Operation(Action.SUBMIT, this::submitBatch),
        "listJobs",
        new Operation(Action.READ, this::list),
        "getJob",
        new Operation(
            Action.READ,
            request ->
                Answers.json(
                    request,
                    jobs.get(HttpApi.caller(request), query(request)).map(Query.Found::job))),
        "cancelJob",
        new Operation(
            Action.CANCEL,
            request -> Answers.json(request, jobs.cancel(HttpApi.caller(request), query(request)))),
        "explainJob",
        new Operation(
            Action.READ,
            request ->
                Answers.json(request, jobs.explain(HttpApi.caller(request), query(request)))),
        "awaitBarrier",
        new Operation(null, this::awaitBarrier),
        "getLogs",
        new Operation(Action.READ, this::logs));
  }

  private void submit(RoutingContext request) {
    services
        .jobs()
        .submit(
            HttpApi.caller(request),
            HttpApi.body(request, JobSpec.class),
            Parameters.parsed(request, "wait", Durations::parse))
        .onComplete(
            accepted -> {
              request.response().putHeader(HttpHeaders.LOCATION, "/v1/jobs/" + accepted.job().id());
              Answers.json(request, accepted.isNew() ? 202 : 200, accepted.job());
            },
            request::fail);
  }

  private void submitBatch(RoutingContext request) {
    new Batches(services)
        .submit(HttpApi.caller(request), HttpApi.body(request, Batch.class))
        .onComplete(
            parts ->
                Answers.json(
                    request,
                    parts.stream().anyMatch(Submissions.Accepted::isNew) ? 202 : 200,
                    new Page<>(
                        parts.stream().map(Submissions.Accepted::job).toList(), null, List.of())),
            request::fail);
  }

  private void awaitBarrier(RoutingContext request) {
    RunId worker =
        services.admin().tokens().worker(request.request().getHeader(HttpHeaders.AUTHORIZATION));
    Answers.json(
        request, services.gangWorkers().await(worker, HttpApi.body(request, Superstep.class)));
  }

  private void list(RoutingContext request) {
    Answers.json(
        request,
        services
            .jobList()
            .page(
                new JobList.Selection(
                    HttpApi.caller(request).tenantListed(Parameters.text(request, "tenant")),
                    Parameters.text(request, "home"),
                    Parameters.parsed(request, "state", JobState::named),
                    Parameters.limit(request, DEFAULT_PAGE),
                    Parameters.text(request, "cursor"))));
  }

  private void logs(RoutingContext request) {
    if (logReaders >= MAX_LOG_READERS) {
      throw new EdgewiseException(
          429, "the node is at its limit of " + MAX_LOG_READERS + " log readers");
    }
    boolean follow = Boolean.parseBoolean(Parameters.text(request, "follow"));
    HttpServerResponse response = request.response();
    LogStream stream = new LogStream(services, response::write, follow);
    Future<Query.Found> job = services.jobs().get(HttpApi.caller(request), query(request));
    logReaders++;
    response.closeHandler(closed -> stream.abandon());
    job.compose(
            found -> {
              response
                  .setChunked(true)
                  .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8");
              if (follow && !found.job().state().isFinal()) {
                response.writeHead();
              }
              return stream.copy(found);
            })
        .andThen(done -> logReaders--)
        .onComplete(copied -> response.end(), request::fail);
  }

  static JobQuery query(RoutingContext request) {
    return new JobQuery(
        request.pathParam("id"),
        Parameters.text(request, "home"),
        Parameters.text(request, "tenant"),
        Parameters.parsed(request, "wait", Durations::parse));
  }
}
