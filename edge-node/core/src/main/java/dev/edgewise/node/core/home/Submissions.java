package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.OutputInputs;
import dev.edgewise.api.internal.format.FileNames;
import dev.edgewise.api.internal.format.ScheduleNames;
import dev.edgewise.node.core.port.Custody;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.port.TenantLimits;
import dev.edgewise.node.core.port.TenantUsage;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.run.Journalling;
import dev.edgewise.node.model.run.Sizes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides whether a submission is new, a repeat, a clash, or more than the home can hold. */
public final class Submissions {
  private static final int MAX_UNANSWERED = 10_000;

  private final String name;
  private final Home home;
  private final JobStore store;
  private final TenantLimits tenants;
  private final TenantUsage unanswered;
  private final IdClaims claims;
  private final Loop loop;
  private @Nullable String closedBecause;

  public Submissions(
      String name, Home home, JobStore store, Loop loop, QueueLimit limit, TenantLimits tenants) {
    this.loop = loop;
    this.claims = new IdClaims(loop);
    this.name = name;
    this.home = home;
    this.store = store;
    this.tenants = tenants;
    this.unanswered = new TenantUsage(new QueueLimit(MAX_UNANSWERED, limit.bytes()));
  }

  /** Refuses new jobs from now on. Repeats are still answered. */
  public void close(String reason) {
    closedBecause = reason;
  }

  /** Says why new jobs are refused for now, a full queue aside. */
  public Optional<String> obstacle() {
    return Optional.ofNullable(closedBecause).or(store::failure);
  }

  /** The machine type is null unless the job is tuned. */
  void submit(String tenant, JobSpec spec, @Nullable String machineType, Reply<Accepted> reply) {
    long bytes = Sizes.of(spec);
    if (!unanswered.hasRoom(tenant, bytes)) {
      reply.refuse(
          new EdgewiseException(
              429,
              "%s is full: %d submissions are waiting for its disk"
                  .formatted(name, unanswered.jobs())));
      return;
    }
    unanswered.add(tenant, bytes);
    resolve(tenant, spec, machineType, reply.following(() -> unanswered.remove(tenant, bytes)));
  }

  /** Finds what was accepted under an id, also if another home has it by now. */
  public void earlierSpec(String tenant, String id, Reply<Optional<JobSpec>> reply) {
    lookUp(tenant, id, reply.mapping((Optional<JobRecord> job) -> job.map(JobRecord::spec)));
  }

  /**
   * Answers if this home has every job that a new one waits for, or is being sent it, and each
   * declares the outputs that it reads.
   */
  void checkPrerequisites(
      String tenant, Draft waiter, Map<String, Draft> sentWithIt, Reply<Boolean> known) {
    InTurns.forEach(
        loop,
        waiter.prerequisites(),
        (id, each) -> {
          Reply<Optional<JobRecord>> check =
              each.after(
                  found ->
                      objectionTo(id, found, waiter.spec())
                          .map(why -> new EdgewiseException(400, why))
                          .ifPresentOrElse(each::refuse, () -> each.ok(true)));
          Draft.providing(id, sentWithIt)
              .map(draft -> draft.asRecord(0, tenant, Instant.EPOCH))
              .or(() -> home.jobs().accepted(tenant, id).map(OpenJob::durable))
              .or(() -> home.arrays().toCome(tenant, id))
              .ifPresentOrElse(job -> check.ok(Optional.of(job)), () -> lookUp(tenant, id, check));
        },
        known);
  }

  private Optional<String> objectionTo(String id, Optional<JobRecord> found, JobSpec waiter) {
    if (found.isEmpty()) {
      return Optional.of(
          "%s has no job '%s' to wait for; a job can only wait for those of its own home"
              .formatted(name, id));
    }
    JobRecord needed = found.get();
    if (needed.history().stage() instanceof Stage.Moved moved) {
      return Optional.of(
          "the job '%s' has been handed to %s; submit there what waits for it"
              .formatted(id, moved.heir()));
    }
    if (needed.spec().hasTasks()
        && needed.id().equals(id)
        && waiter.inputs().stream().anyMatch(input -> id.equals(input.job()))
        && needed.allIndices().size() > FileNames.MAX_FILES) {
      return Optional.of(
          "the array '%s' has more than %d tasks, too many to gather their outputs"
              .formatted(id, FileNames.MAX_FILES));
    }
    if (Journalling.isWaived(needed.spec())) {
      return Optional.of("no job can wait for '%s', which has waived the journal".formatted(id));
    }
    return waiter.inputs().stream()
        .filter(
            input ->
                id.equals(input.job())
                    && !OutputInputs.covers(
                        needed.spec().outputs(), requireNonNull(input.output())))
        .findFirst()
        .map(input -> "the job '%s' declares no output '%s'".formatted(id, input.output()));
  }

  IdClaims claims() {
    return claims;
  }

  /** Returns whether an id may be about to be taken, so that a job from another home must wait. */
  public boolean isClaimed(JobRecord arriving) {
    return claims.cover(arriving.tenant(), arriving.id());
  }

  /** Returns a job from another home under an id that none of this home's tasks can have. */
  public JobRecord clearOfTasks(String from, JobRecord arriving) {
    return takenByArray(arriving.tenant(), arriving.id()).isPresent()
        ? arriving.renamedFor(from)
        : arriving;
  }

  Optional<EdgewiseException> takenByArray(String tenant, String id) {
    return home.arrays()
        .ownerOf(tenant, id)
        .map(
            array ->
                new EdgewiseException(
                    409,
                    "the id '%s' is kept for a task of the array '%s'; choose another id"
                        .formatted(id, array.decided().id())));
  }

  /** Takes an unfinished job from a draining home. Repeating it changes nothing. */
  public void adopt(String from, JobRecord offered, Reply<Job> reply) {
    take(from, clearOfTasks(from, offered.arrivingFrom(from)), reply);
  }

  private void take(String from, JobRecord job, Reply<Job> reply) {
    lookUp(
        job.tenant(),
        job.id(),
        reply.after(
            (Optional<JobRecord> namesake) -> {
              if (isClaimed(job)
                  || (namesake.isEmpty() && takenByArray(job.tenant(), job.id()).isPresent())) {
                reply.refuse(
                    new EdgewiseException(503, name + " is itself accepting a job of that id"));
              } else if (namesake.isEmpty() || job.returnsTo(namesake.get())) {
                // Even while draining: two nodes that drain at once may have chosen each other.
                // The job was acknowledged elsewhere, so its tenant's cap here does not hold it
                // back.
                home.jobs()
                    .limitAgainstAdopting(job)
                    .map(this::full)
                    .ifPresentOrElse(reply::refuse, () -> home.adopt(job, reply));
              } else if (namesake.get().isSameJobAs(job) && !job.isLaterThan(namesake.get())) {
                // A repeat. It is confirmed even if the job is leaving again, perhaps for the
                // sender.
                reply.ok(namesake.get().toJob(name, null));
              } else if (namesake.get().history().stage() instanceof Stage.Leaving) {
                reply.refuse(
                    new EdgewiseException(503, name + " is itself handing on a job of that id"));
              } else if (namesake.get().isSameJobAs(job)) {
                reply.ok(namesake.get().toJob(name, null));
              } else {
                take(from, job.renamedFor(from), reply);
              }
            }));
  }

  private void resolve(
      String tenant, JobSpec spec, @Nullable String machineType, Reply<Accepted> reply) {
    String id = spec.id();
    if (id == null) {
      admit(tenant, spec, machineType, reply);
      return;
    }
    lookUp(
        tenant,
        id,
        reply.after(
            (Optional<JobRecord> earlier) ->
                earlier.ifPresentOrElse(
                    known -> repeat(known, spec, reply),
                    () -> {
                      if (claims.cover(tenant, id)) {
                        claims.retry(() -> resolve(tenant, spec, machineType, reply));
                      } else {
                        takenByArray(tenant, id)
                            .ifPresentOrElse(
                                reply::refuse, () -> admit(tenant, spec, machineType, reply));
                      }
                    })));
  }

  /** Finds the acknowledged job of an id. If there is none, the id is free when the reply runs. */
  void lookUp(String tenant, String id, Reply<Optional<JobRecord>> reply) {
    store.find(
        tenant,
        id,
        reply.after(
            (Optional<JobRecord> stored) -> {
              // Memory is asked second, as the same id may have come in during the read.
              Optional<OpenJob> open = home.jobs().named(tenant, id);
              if (open.isPresent() && !open.get().isAccepted()) {
                // Its write may yet be refused.
                claims.retry(() -> lookUp(tenant, id, reply));
              } else {
                reply.ok(open.map(OpenJob::durable).or(() -> stored));
              }
            }));
  }

  private Job current(JobRecord known) {
    return home.jobs()
        .accepted(known.tenant(), known.id())
        .map(OpenJob::toJob)
        .orElseGet(() -> home.show(known));
  }

  private EdgewiseException full(String limit) {
    return new EdgewiseException(429, name + " is full: " + limit);
  }

  void repeat(JobRecord earlier, JobSpec spec, Reply<Accepted> reply) {
    if (earlier.spec().equals(spec)) {
      reply.ok(new Accepted(current(earlier), false));
    } else {
      reply.refuse(
          new EdgewiseException(
              409,
              "the id '%s' belongs to a job with other content; choose another id"
                  .formatted(spec.id())));
    }
  }

  /** Says why these new jobs could never be taken together, if so. */
  Optional<EdgewiseException> tooMany(String tenant, List<JobSpec> specs) {
    return home.jobs()
        .limitAgainstAlone(tenant, specs, tenants.cap(tenant))
        .map(
            limit ->
                new EdgewiseException(
                    413,
                    "%s can never hold these %d jobs at once: before the last, %s"
                        .formatted(name, specs.size(), limit)));
  }

  /** Says why these new jobs cannot be taken now, if so. */
  Optional<EdgewiseException> refusal(String tenant, List<JobSpec> specs) {
    return obstacle()
        .map(reason -> new EdgewiseException(503, name + " takes no new jobs: " + reason))
        .or(
            () ->
                specs.stream()
                    .flatMap(spec -> custodyObjection(tenant, spec).stream())
                    .findFirst()
                    .map(why -> new EdgewiseException(503, why)))
        .or(() -> home.jobs().limitAgainst(tenant, specs, tenants.cap(tenant)).map(this::full));
  }

  private Optional<String> custodyObjection(String tenant, JobSpec spec) {
    Custody custody = home.custody();
    if (custody.isInDoubt() && spec.tags().containsKey(ScheduleNames.TAG)) {
      return Optional.of(name + " cannot tell whether its standby has taken over its schedules");
    }
    Optional<String> parked =
        !custody.isInDoubt()
            ? Optional.empty()
            : spec.prerequisites().stream()
                .filter(
                    id ->
                        home.jobs()
                            .named(tenant, id)
                            .or(() -> home.arrays().ownerOf(tenant, id))
                            .filter(OpenJob::isParked)
                            .isPresent())
                .findFirst()
                .map(id -> "no job can wait for '" + id + "' now: " + JobViews.PARKED);
    return parked.or(
        () ->
            Admissions.insistsOnCopy(spec)
                ? custody
                    .whyOneCopy()
                    .map(why -> name + " cannot keep 2 copies of the job now: " + why)
                : Optional.empty());
  }

  private void admit(
      String tenant, JobSpec spec, @Nullable String machineType, Reply<Accepted> reply) {
    refusal(tenant, List.of(spec))
        .ifPresentOrElse(
            reply::refuse,
            () ->
                home.accept(
                    tenant,
                    spec,
                    machineType,
                    reply.mapping((Job job) -> new Accepted(job, true))));
  }
}
