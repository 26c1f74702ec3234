package dev.edgewise.node.server.http;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.Page;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.api.internal.Pipeline;
import dev.edgewise.api.internal.Resubmission;
import dev.edgewise.api.internal.Superstep;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.home.Accepted;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.server.barrier.GangWorkers;
import dev.edgewise.node.server.service.BatchService;
import dev.edgewise.node.server.service.JobService;
import dev.edgewise.node.server.service.PipelineService;
import dev.edgewise.node.server.service.ResubmissionService;
import io.vertx.core.http.HttpHeaders;
import java.util.List;

/** The operations that submit jobs, and those on one job. */
public final class JobRoutes {
  static final int DEFAULT_PAGE = 100;

  private JobRoutes() {}

  public static void addTo(
      HttpRoutes routes, JobService jobs, BatchService batches, PipelineService pipelines) {
    routes.add(
        "submitJob",
        Action.SUBMIT,
        JobSpec.class,
        (request, spec) ->
            jobs.submit(request.caller(), spec, request.parsed("wait", Durations::parse))
                .onComplete(accepted -> reply(request, accepted), request::fail));
    routes.add(
        "submitBatch",
        Action.SUBMIT,
        Batch.class,
        (request, batch) ->
            batches
                .submit(request.caller(), batch)
                .onComplete(parts -> reply(request, parts), request::fail));

    routes.add(
        "submitPipeline",
        Action.SUBMIT,
        Pipeline.class,
        (request, pipeline) ->
            pipelines
                .submit(request.caller(), pipeline)
                .onComplete(all -> reply(request, all), request::fail));
    routes.add(
        "planPipeline",
        Action.SUBMIT,
        Pipeline.class,
        (request, pipeline) ->
            pipelines
                .plan(request.caller(), pipeline)
                .onComplete(plan -> request.reply(200, plan), request::fail));
    routes.json(
        "getJob",
        Action.READ,
        request -> jobs.get(request.caller(), request.job()).map(Queries.Found::job));
    routes.json(
        "cancelJob", Action.CANCEL, request -> jobs.cancel(request.caller(), request.job()));
    routes.json(
        "explainJob", Action.READ, request -> jobs.explain(request.caller(), request.job()));
  }

  public static void addResubmissionsTo(HttpRoutes routes, ResubmissionService resubmissions) {
    routes.add(
        "resubmit",
        Action.SUBMIT,
        Resubmission.class,
        (request, again) ->
            resubmissions
                .pass(request.caller(), again)
                .onComplete(
                    all ->
                        request.reply(
                            all.anyNew() ? 202 : 200, new Page<>(all.jobs(), null, List.of())),
                    request::fail));
  }

  /** Adds the barrier, which takes a gang worker's token and no other. */
  public static void addBarrierTo(HttpRoutes routes, Tokens tokens, GangWorkers workers) {
    routes.add(
        "awaitBarrier",
        null,
        Superstep.class,
        (request, step) -> {
          RunId worker =
              tokens.worker(request.context().request().getHeader(HttpHeaders.AUTHORIZATION));
          request.reply(200, workers.await(worker, step));
        });
  }

  private static void reply(ApiRequest request, Accepted accepted) {
    request.context().response().putHeader(HttpHeaders.LOCATION, "/v1/jobs/" + accepted.job().id());
    request.reply(accepted.isNew() ? 202 : 200, accepted.job());
  }

  private static void reply(ApiRequest request, List<Accepted> parts) {
    request.reply(
        parts.stream().anyMatch(Accepted::isNew) ? 202 : 200,
        new Page<>(parts.stream().map(Accepted::job).toList(), null, List.of()));
  }
}
