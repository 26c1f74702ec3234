package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Pipeline;
import dev.edgewise.api.internal.format.Indices;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.run.Journalling;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Takes new jobs through their checks and into the home: one job, an array, or several as a whole.
 */
public final class Admissions {
  private final Home home;
  private final Submissions submissions;
  private final SubmissionChecks checks;
  private final GroupSubmissions groups;
  private final Loop loop;
  private final Placer placer;

  public Admissions(
      Home home,
      Submissions submissions,
      SubmissionChecks checks,
      Placer placer,
      JobStore store,
      Loop loop) {
    this.placer = placer;
    this.home = home;
    this.submissions = submissions;
    this.checks = checks;
    this.groups = new GroupSubmissions(submissions, home, store, loop);
    this.loop = loop;
  }

  public void submit(String tenant, JobSpec spec, Reply<Accepted> reply) {
    if (spec.hasTasks()) {
      Draft array = Draft.of(spec.id() == null ? spec.withId(home.newId()) : spec);
      submitAll(tenant, List.of(array), List.of(), reply.mapping(all -> all.get(0)));
    } else {
      checks.check(
          tenant,
          Draft.of(spec),
          Map.of(),
          reply.after(
              checked ->
                  copyUploads(
                      tenant,
                      List.of(checked),
                      () ->
                          submissions.submit(
                              tenant,
                              spec,
                              checked.history().machineType(),
                              insistsOnCopy(spec)
                                  ? reply.after(
                                      (Accepted job) ->
                                          confirmCopies(
                                              List.of(job), reply.mapping(all -> all.get(0))))
                                  : reply))));
    }
  }

  /** Answers if a job that is to be submitted later has its uploads, secrets and function. */
  public void check(String tenant, JobSpec spec, Reply<Boolean> fine) {
    checks.checkForLater(
        tenant,
        spec,
        fine.after(checked -> copyUploads(tenant, List.of(Draft.of(spec)), () -> fine.ok(true))));
  }

  public void submit(String tenant, Pipeline pipeline, Reply<List<Accepted>> reply) {
    submitAll(tenant, pipeline.jobs().stream().map(Draft::of).toList(), List.of(), reply);
  }

  /**
   * Checks a pipeline whose files need not be uploaded yet, and says where its jobs would go now.
   */
  public void plan(String tenant, Pipeline pipeline, Reply<Pipeline.Plan> reply) {
    List<Pipeline.Step> steps = new ArrayList<>();
    Reply<Boolean> idsChecked =
        reply.after(
            free ->
                InTurns.forEach(
                    loop,
                    pipeline.jobs(),
                    (job, step) -> step.ok(steps.add(plan(tenant, job))),
                    reply.mapping(all -> new Pipeline.Plan(pipeline.name(), steps))));
    checkAll(
        tenant,
        pipeline.jobs().stream().map(job -> Draft.of(withoutUploads(job))).toList(),
        idsChecked.after(
            checked ->
                groups.check(
                    tenant, pipeline.jobs().stream().map(Draft::of).toList(), idsChecked)));
  }

  private Pipeline.Step plan(String tenant, JobSpec job) {
    JobRecord whole = Draft.of(job).asRecord(0, tenant, loop.wallTime());
    boolean filesUnknown =
        job.inputs().stream().anyMatch(input -> input.each() && input.job() != null);
    JobSpec one =
        job.toBuilder()
            .array(null)
            .parallel(null)
            .inputs(
                job.inputs().stream()
                    .filter(input -> input.job() == null && !input.each())
                    .toList())
            .build();
    Placer.Placement placement = placer.preview(Draft.of(one).asRecord(0, tenant, loop.wallTime()));
    return new Pipeline.Step(
        whole.id(),
        job.prerequisites(),
        job.hasTasks() && !filesUnknown ? whole.allIndices().size() : null,
        placement instanceof Placer.Placed placed
            ? (placed.cloudOffer() == null
                ? placed.server().profile().name()
                : placed.cloudOffer().id())
            : null,
        placement instanceof Placer.Unplaced nowhere ? nowhere.reason() : null);
  }

  /** An array over uploads stays an array, so that its tasks can still be waited for. */
  private static JobSpec withoutUploads(JobSpec job) {
    List<JobInput> rest =
        job.inputs().stream().filter(input -> input.url() != null || input.job() != null).toList();
    boolean lostItsTasks =
        job.array() == null && job.hasTasks() && rest.stream().noneMatch(JobInput::each);
    return job.toBuilder()
        .inputs(rest)
        .array(
            lostItsTasks
                ? Indices.below(job.inputs().stream().filter(JobInput::each).count()).toString()
                : job.array())
        .build();
  }

  void submitAll(
      String tenant, List<Draft> drafts, List<JournalRecord> along, Reply<List<Accepted>> reply) {
    checkAll(
        tenant,
        drafts,
        reply.after(
            checked ->
                copyUploads(
                    tenant,
                    checked,
                    () ->
                        groups.submit(
                            tenant,
                            checked,
                            along,
                            reply.after(accepted -> confirmCopies(accepted, reply))))));
  }

  static boolean insistsOnCopy(JobSpec spec) {
    return requireNonNullElse(spec.copies(), 1) > 1;
  }

  private void copyUploads(String tenant, List<Draft> jobs, Runnable next) {
    home.custody()
        .prepare(
            jobs.stream()
                .map(Draft::spec)
                .filter(spec -> !spec.inputs().isEmpty() && !Journalling.isWaived(spec))
                .flatMap(spec -> StoredFile.ofInputs(tenant, spec.inputs()))
                .distinct()
                .toList(),
            next);
  }

  /**
   * Holds the answer while a job has fewer copies than it asked for, as it does if the standby is
   * at another site.
   */
  private void confirmCopies(List<Accepted> jobs, Reply<List<Accepted>> reply) {
    if (jobs.stream()
        .map(Accepted::job)
        .noneMatch(
            job ->
                insistsOnCopy(job.spec()) && job.copies() < 2 && job.home().equals(home.name()))) {
      reply.ok(jobs);
      return;
    }
    home.custody()
        .awaitCopy(
            Reply.of(
                copied ->
                    reply.ok(
                        jobs.stream()
                            .map(
                                each ->
                                    new Accepted(JobViews.withCopies(each.job(), 2), each.isNew()))
                            .toList()),
                refusal ->
                    reply.refuse(
                        new EdgewiseException(
                            503,
                            "%s has the job and may run it, but %s; send it again with the same id"
                                .formatted(home.name(), refusal.getMessage())))));
  }

  private void checkAll(String tenant, List<Draft> drafts, Reply<List<Draft>> reply) {
    Map<String, Draft> byId = new LinkedHashMap<>();
    drafts.forEach(draft -> byId.put(draft.id(), draft));
    InTurns.forEach(
        loop,
        drafts,
        (draft, step) ->
            checks.check(
                tenant,
                draft,
                byId,
                Reply.of(
                    checked -> step.ok(byId.put(draft.id(), checked) != null),
                    refusal ->
                        step.refuse(
                            drafts.size() == 1
                                ? refusal
                                : new EdgewiseException(
                                    refusal.status(),
                                    "job '" + draft.id() + "': " + refusal.getMessage())))),
        reply.mapping(all -> List.copyOf(byId.values())));
  }
}
