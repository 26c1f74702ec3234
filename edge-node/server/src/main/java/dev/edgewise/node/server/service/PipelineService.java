package dev.edgewise.node.server.service;

import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.api.internal.Pipeline;
import dev.edgewise.node.core.JobIntake;
import dev.edgewise.node.core.home.Accepted;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.server.audit.AuditTrail;
import dev.edgewise.node.support.Futures;
import io.vertx.core.Future;
import java.util.List;

/** Submits the jobs of a pipeline as a whole, or says what they would do. */
public final class PipelineService {
  private final JobIntake intake;
  private final AuditTrail audit;

  public PipelineService(JobIntake intake, AuditTrail audit) {
    this.intake = intake;
    this.audit = audit;
  }

  public Future<List<Accepted>> submit(Caller caller, Pipeline pipeline) {
    return Futures.<List<Accepted>>of(reply -> intake.submit(caller.tenant(), pipeline, reply))
        .onSuccess(
            all ->
                all.stream()
                    .filter(Accepted::isNew)
                    .forEach(
                        each ->
                            audit.record(
                                caller,
                                AuditAction.JOB_SUBMIT.on(each.job().id()).of(caller.tenant()))));
  }

  public Future<Pipeline.Plan> plan(Caller caller, Pipeline pipeline) {
    return Futures.of(reply -> intake.plan(caller.tenant(), pipeline, reply));
  }
}
