package dev.edgewise.node.core.home;

import dev.edgewise.api.JobState;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.run.AttemptOutcome;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A home's side of handing unfinished jobs to an heir. A job is leaving from the moment that its
 * promise is durable, until the heir is known to have journalled it.
 */
public final class LeavingJobs {
  private final OpenJobs jobs;
  private final JobStore store;
  private final HandoverRules rules;
  private final JobDispatcher dispatcher;
  private final Dependencies dependencies;
  private final BiConsumer<OpenJob, AttemptOutcome> end;

  LeavingJobs(
      OpenJobs jobs,
      JobStore store,
      HandoverRules rules,
      JobDispatcher dispatcher,
      Dependencies dependencies,
      BiConsumer<OpenJob, AttemptOutcome> end) {
    this.jobs = jobs;
    this.store = store;
    this.rules = rules;
    this.dispatcher = dispatcher;
    this.dependencies = dependencies;
    this.end = end;
  }

  /** Returns a view of the jobs that may now be sent to their heirs. */
  public Collection<OpenJob> all() {
    return jobs.leaving();
  }

  /** Begins to promise jobs to another home. With null, no node can take them for now. */
  public void promiseTo(@Nullable Heir next) {
    rules.setHeir(next);
    if (next != null) {
      dispatcher.checkUnplaced();
    }
  }

  /** Names a job that holds up the hand-over, and will not move on by itself. */
  public Optional<String> obstacle() {
    return jobs.newestBefore(Long.MAX_VALUE)
        .flatMap(
            job ->
                rules
                    .whyStuck(job, dispatcher.isUnplaced(job))
                    .map(why -> "the job '" + job.decided().id() + "' " + why)
                    .stream())
        .findFirst();
  }

  /** Ends the jobs that are promised to a revoked node, which may or may not have run them. */
  public void losePromisedTo(Predicate<String> revoked) {
    for (OpenJob job : jobs.leaving().stream().filter(each -> revoked.test(each.heir())).toList()) {
      jobs.removeLeaving(job);
      end.accept(
          job,
          AttemptOutcome.unreported(
              JobState.LOST, job.heir() + " was revoked while the job was being handed to it"));
    }
  }

  /** Lets go of a job that its heir has journalled. */
  public void handedOver(OpenJob job) {
    // The heir's answer may come late, when the job has already returned under the same id.
    if (job.equals(jobs.withKey(job.decided().key()))) {
      jobs.remove(job);
      dependencies.over(job);
    }
    job.tellWatchers();
  }

  /**
   * Completes the hand-overs of the jobs that a takeover is bringing back. Such a job is still
   * leaving here if its heir's answer was lost, but its later record proves that the heir took it.
   *
   * @param next runs once none of the arriving jobs is leaving, which may be inside this call
   */
  void completeHandovers(List<JobRecord> arriving, Runnable next) {
    List<OpenJob> taken = arriving.stream().flatMap(job -> leavingAs(job).stream()).toList();
    if (taken.isEmpty()) {
      next.run();
      return;
    }
    for (OpenJob job : taken) {
      long key = job.durable().key();
      jobs.removeLeaving(job);
      store.append(
          new JournalRecord.UpdateJob(key, job.durable().history().move(job.heir()), null),
          // By its key, since a parked job that is resumed meanwhile becomes another object.
          () -> Optional.ofNullable(jobs.withKey(key)).ifPresent(this::handedOver));
    }
    // Those writes are dropped if this home falls into doubt meanwhile, so it looks again.
    store.afterWrites(() -> completeHandovers(arriving, next));
  }

  /** Finds the job that is still leaving here, although that later record of it exists. */
  private Optional<OpenJob> leavingAs(JobRecord later) {
    return jobs.accepted(later.tenant(), later.id())
        .filter(
            own ->
                own.durable().history().stage() instanceof Stage.Leaving
                    && later.isSameJobAs(own.durable())
                    && later.isLaterThan(own.durable()));
  }
}
