package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.function.Definitions;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.secret.Secrets;
import dev.edgewise.node.model.job.Queries;
import java.util.Optional;
import java.util.function.Consumer;

/** Makes the checks that a new job needs before it is accepted, some of them at other nodes. */
public final class SubmissionChecks {
  private final Submissions submissions;
  private final Placer placer;
  private final JobFiles files;
  private final Secrets secrets;
  private final Definitions functions;
  private final PeerCalls calls;
  private final MachineTuning tuning;

  public SubmissionChecks(
      Submissions submissions,
      Placer placer,
      JobFiles files,
      Secrets secrets,
      Definitions functions,
      PeerCalls calls,
      MachineTuning tuning) {
    this.submissions = submissions;
    this.placer = placer;
    this.files = files;
    this.secrets = secrets;
    this.functions = functions;
    this.calls = calls;
    this.tuning = tuning;
  }

  public void submit(String tenant, JobSpec spec, Reply<Accepted> reply) {
    // A job that is sent again stays the same job, whatever has become of its inputs or devices.
    Consumer<EdgewiseException> refuseIfNew =
        refusal ->
            submissions.earlierSpec(
                tenant,
                requireNonNullElse(spec.id(), ""),
                reply.after(
                    (Optional<JobSpec> known) ->
                        known.ifPresentOrElse(
                            same -> submissions.submit(tenant, spec, null, reply),
                            () -> reply.refuse(refusal))));
    if (spec.prerequisites().isEmpty()) {
      checkNames(tenant, spec, refuseIfNew, reply);
    } else {
      submissions.checkPrerequisites(
          tenant,
          spec,
          Reply.of(known -> checkNames(tenant, spec, refuseIfNew, reply), refuseIfNew));
    }
  }

  private void checkNames(
      String tenant, JobSpec spec, Consumer<EdgewiseException> refuseIfNew, Reply<Accepted> reply) {
    if (spec.function() != null) {
      if (spec.cpus() != null || spec.gpus() != null || spec.memory() != null) {
        reply.refuse(
            new EdgewiseException(
                400, "a call takes no cpus, gpus or memory; deploy its function with them"));
      } else {
        functions.checkName(
            tenant,
            spec.function(),
            Reply.of(known -> checkTheRest(tenant, spec, refuseIfNew, reply), refuseIfNew));
      }
      return;
    }
    if (spec.secrets().isEmpty()) {
      checkTheRest(tenant, spec, refuseIfNew, reply);
      return;
    }
    secrets.checkNames(
        tenant,
        spec,
        Reply.of(
            known -> checkTheRest(tenant, spec, refuseIfNew, reply),
            refusal -> {
              // The secret may have been put at a node that is out of reach, so the job waits for
              // it.
              if (refusal.status() == 503) {
                checkTheRest(tenant, spec, refuseIfNew, reply);
              } else {
                refuseIfNew.accept(refusal);
              }
            }));
  }

  private void checkTheRest(
      String tenant, JobSpec spec, Consumer<EdgewiseException> refuseIfNew, Reply<Accepted> reply) {
    Runnable accept = () -> submissions.submit(tenant, spec, null, reply);
    Optional<EdgewiseException> objection =
        spec.inputs().isEmpty() ? Optional.empty() : files.objection(tenant, spec);
    Optional<NodeView> controller =
        !placer.gangs().needsCheck(spec)
            ? Optional.empty()
            : placer
                .gangs()
                .controller(spec)
                .filter(node -> node.profile().protocol().objection(spec).isEmpty());
    if (objection.isPresent()) {
      refuseIfNew.accept(objection.get());
    } else if (spec.tune() != null) {
      tuning.choose(
          tenant,
          spec,
          Reply.of(type -> submissions.submit(tenant, spec, type, reply), refuseIfNew));
    } else if (controller.isPresent()) {
      calls.ask(
          controller.get().profile().name(),
          new Queries.CheckGang(tenant, placer.confined(spec)),
          Reply.of(
              fits -> accept.run(),
              refusal -> {
                // While the controller is out of reach, the gang is taken to fit. So it is if this
                // node knows of enough others in its site, which the controller may not have met.
                if (refusal.status() == 503
                    || (refusal.status() == 400 && placer.gangs().fitsSite(spec))) {
                  accept.run();
                } else {
                  refuseIfNew.accept(refusal);
                }
              }));
    } else {
      accept.run();
    }
  }
}
