package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.Tags;
import dev.edgewise.node.core.function.Definitions;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.secret.Secrets;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.job.TaskTally;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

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

  /** Answers with the job as it is to be accepted. The map has the jobs that are sent with it. */
  void check(String tenant, Draft job, Map<String, Draft> sentWithIt, Reply<Draft> checked) {
    Reply<Draft> unlessRepeated =
        Reply.of(
            checked::ok,
            // A job that is sent again stays the same job, whatever has become of its inputs or
            // devices.
            refusal ->
                submissions.earlierSpec(
                    tenant,
                    requireNonNullElse(job.spec().id(), ""),
                    checked.after(
                        (Optional<JobSpec> known) ->
                            known.ifPresentOrElse(
                                same -> checked.ok(job), () -> checked.refuse(refusal)))));
    submissions.checkPrerequisites(
        tenant,
        job,
        sentWithIt,
        unlessRepeated.after(
            known ->
                checkNames(
                    tenant,
                    job.spec(),
                    unlessRepeated.after(named -> checkTheRest(tenant, job, unlessRepeated)))));
  }

  /**
   * Leaves out the checks that ask other nodes about devices and machines, which may yet change.
   */
  void checkForLater(String tenant, JobSpec spec, Reply<Boolean> fine) {
    files
        .objection(tenant, spec)
        .ifPresentOrElse(fine::refuse, () -> checkNames(tenant, spec, fine));
  }

  private void checkNames(String tenant, JobSpec spec, Reply<Boolean> known) {
    if (spec.tags().containsKey(Tags.ARRAY)) {
      known.refuse(
          new EdgewiseException(
              400, "the tag 'array' is kept for the tasks of arrays; choose another"));
    } else if (spec.function() != null) {
      if (spec.cpus() != null || spec.gpus() != null || spec.memory() != null) {
        known.refuse(
            new EdgewiseException(
                400, "a call takes no cpus, gpus or memory; deploy its function with them"));
      } else {
        functions.checkName(tenant, spec.function(), known.mapping(found -> true));
      }
    } else if (spec.secrets().isEmpty()) {
      known.ok(true);
    } else {
      // The secret may have been put at a node that is out of reach, so the job waits for it.
      secrets.checkNames(tenant, spec, excusing(refusal -> refusal.status() == 503, known));
    }
  }

  private void checkTheRest(String tenant, Draft job, Reply<Draft> checked) {
    JobSpec spec = job.spec();
    Optional<EdgewiseException> objection = objectionToFiles(tenant, job);
    Optional<NodeView> controller =
        !placer.gangs().needsCheck(spec)
            ? Optional.empty()
            : placer
                .gangs()
                .controller(spec)
                .filter(node -> node.profile().protocol().objection(spec).isEmpty());
    if (objection.isPresent()) {
      checked.refuse(objection.get());
    } else if (spec.tune() != null) {
      tuning.choose(tenant, spec, checked.mapping(type -> job.on(Optional.ofNullable(type))));
    } else if (controller.isPresent()) {
      calls.ask(
          controller.get().profile().name(),
          new Queries.CheckGang(tenant, placer.confined(spec)),
          // While the controller is out of reach, the gang is taken to fit. So it is if this
          // node knows of enough others in its site, which the controller may not have met.
          excusing(
              refusal ->
                  refusal.status() == 503
                      || (refusal.status() == 400 && placer.gangs().fitsSite(spec)),
              checked.mapping(fits -> job)));
    } else {
      checked.ok(job);
    }
  }

  /**
   * A job that is run again needs the files that the first run got, and an array those that it
   * made.
   */
  private Optional<EdgewiseException> objectionToFiles(String tenant, Draft job) {
    List<JobInput> got = job.history().inputs();
    JobSpec spec = got == null ? job.spec() : job.spec().toBuilder().inputs(got).build();
    TaskTally before = job.history().tasks();
    Optional<EdgewiseException> objection =
        spec.inputs().isEmpty() ? Optional.empty() : files.objection(tenant, spec);
    if (objection.isPresent() || before == null || before.outputs().isEmpty()) {
      return objection;
    }
    List<JobInput> made =
        before.outputs().stream()
            .map(output -> JobInput.uploaded(output.name(), output.sha256()))
            .toList();
    return files
        .objection(tenant, JobSpec.command("gather").inputs(made).build())
        .map(
            gone ->
                new EdgewiseException(
                    409, "the outputs of its earlier tasks are no longer kept; submit it anew"));
  }

  private static Reply<Boolean> excusing(
      Predicate<EdgewiseException> excused, Reply<Boolean> reply) {
    return Reply.of(
        reply::ok,
        refusal -> {
          if (excused.test(refusal)) {
            reply.ok(true);
          } else {
            reply.refuse(refusal);
          }
        });
  }
}
