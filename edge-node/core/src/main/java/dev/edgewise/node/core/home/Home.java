package dev.edgewise.node.core.home;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.EveryNode;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.event.HomeEvents;
import dev.edgewise.node.core.peers.SilenceTimeouts;
import dev.edgewise.node.core.port.CoreMetrics;
import dev.edgewise.node.core.port.Custody;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.JobStore;
import dev.edgewise.node.core.port.LogCollector;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.PeerSender;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.port.TenantLimits;
import dev.edgewise.node.core.port.WallClock;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Recovered;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.Journalling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sees accepted jobs through to one final state: dispatches, retries, fences and reconciles. */
public final class Home {
  /*
   * No message is sent before its cause is durable. JobDispatcher keeps that rule for offers. Here, a
   * worker is told to forget a run only after what replaced the run is journalled, so a restart never
   * offers a forgotten run again.
   */

  /** What a home is built from. The consumer hears of each tuned job that has ended. */
  public record Parts(
      NodeProfile self,
      Loop loop,
      JobStore store,
      PeerSender sender,
      Placer placer,
      JobFiles jobFiles,
      LogCollector logs,
      CoreMetrics metrics,
      Custody custody,
      Consumer<JobRecord> tunedRuns) {}

  private final String name;
  private final long incarnation;
  private final JobFiles files;
  private final Loop loop;
  private final JobStore store;
  private final PeerSender sender;
  private final Placer placer;
  private final CoreMetrics metrics;

  private final OpenJobs jobs;
  private final KeySequence keys;
  private final DispatchIndex dispatches;

  private final JobDispatcher dispatcher;
  private final WorkerReports reports;
  private final LeavingJobs leaving;
  private final Reconciler reconciler;

  private final CallDeadlines deadlines;
  private final Dependencies dependencies;
  private final TaskArrays arrays;
  private final TenantLimits tenants;
  private final HandoverRules handoverRules;

  private final Consumer<JobRecord> tunedRuns;

  private final HomeEvents events;
  private final JobWrites writes;

  private final Custody custody;
  private final JobViews views;

  /** Why the parked jobs' attempts on other nodes count as lost, if they do. */
  private @Nullable String parkedRunsLost;

  public Home(Parts parts, QueueLimit limit, TenantLimits tenants, SilenceTimeouts timeouts) {
    this.tenants = tenants;
    this.name = parts.self().name();
    this.incarnation = parts.self().incarnation();
    this.files = parts.jobFiles();
    this.loop = parts.loop();
    this.store = parts.store();
    this.sender = parts.sender();
    this.placer = parts.placer();
    this.metrics = parts.metrics();
    this.tunedRuns = parts.tunedRuns();
    this.custody = parts.custody();
    this.views = new JobViews(name, custody);

    this.jobs = new OpenJobs(limit);
    this.events = new HomeEvents(parts.self(), loop);
    this.keys = new KeySequence(loop);
    this.writes = new JobWrites(store, jobs, events);

    this.dispatches = new DispatchIndex(loop);

    this.deadlines = new CallDeadlines(loop, dispatches, this::end);
    this.arrays = new TaskArrays(loop, jobs, store, new ArrayHost());
    this.dependencies = new Dependencies(loop, store, jobs, arrays, new DependencyHost());
    this.handoverRules =
        new HandoverRules(
            placer,
            dispatches,
            job -> job.decided().array().isPresent() || dependencies.isAwaited(job));
    this.dispatcher =
        new JobDispatcher(
            new JobDispatcher.Parts(
                name,
                loop,
                sender,
                placer,
                files,
                custody,
                keys,
                dispatches,
                jobs,
                writes,
                handoverRules));
    this.reconciler = new Reconciler(loop, dispatches, placer, timeouts, new ReconcilerHost());
    this.reports =
        new WorkerReports(
            new WorkerReports.Parts(
                name,
                store,
                sender,
                placer.gangs(),
                metrics,
                custody,
                jobs,
                writes,
                dispatcher,
                reconciler,
                new OutcomeCollector(loop, files, parts.logs(), custody),
                new Withdrawals(loop, placer)),
            this::attemptEnded);
    this.leaving = new LeavingJobs(jobs, store, handoverRules, dispatcher, dependencies, this::end);
  }

  public HomeEvents events() {
    return events;
  }

  public OpenJobs jobs() {
    return jobs;
  }

  public long tasksToCome() {
    return arrays.tasksToCome();
  }

  /** Returns the digests of the uploads and outputs that unfinished jobs read. */
  public Stream<String> objectsInUse() {
    return Stream.of(jobs.uploads(), dependencies.outputs(), arrays.outputs())
        .flatMap(digests -> digests);
  }

  public LeavingJobs leaving() {
    return leaving;
  }

  TaskArrays arrays() {
    return arrays;
  }

  String name() {
    return name;
  }

  public Custody custody() {
    return custody;
  }

  /** Shows users a job that is only in the journal. */
  Job show(JobRecord stored) {
    return views.of(stored, null);
  }

  /**
   * Takes up the journal's unfinished jobs, before any session starts. Those whose keys are at most
   * {@code parkedUpTo} are parked, since a standby may have taken them over.
   */
  public void recover(Recovered journal, long parkedUpTo) {
    keys.stayAbove(journal.highestKey());
    writes.countFrom(keys.next());
    List<OpenJob> active = new ArrayList<>();
    for (JobRecord record : journal.unfinishedJobs()) {
      OpenJob job = open(record, journal);
      if (record.key() <= parkedUpTo) {
        job.park();
      } else {
        active.add(job);
      }
    }
    takeUp(active, journal.notes(), null);
  }

  private OpenJob open(JobRecord stored, Recovered journal) {
    OpenJob job = new OpenJob(views, loop, stored, journal.ages().apply(stored.key()));
    job.madeDurable(stored);
    jobs.add(job);
    return job;
  }

  /** Lets durable jobs go on from where their records leave them. */
  private void takeUp(List<OpenJob> open, Notes notes, @Nullable String runsElsewhereLost) {
    List<OpenJob> blocked = new ArrayList<>();
    List<OpenJob> begun = new ArrayList<>();
    List<OpenJob> tasks = new ArrayList<>();
    for (OpenJob job : open) {
      JobRecord record = job.decided();
      record.array().ifPresent(array -> tasks.add(job));
      deadlines.watch(job);
      if (job.stage() instanceof Stage.Dispatched out) {
        dispatches.add(out.node(), job);
      } else if (record.isBlocked()) {
        blocked.add(job);
      } else if (record.spec().hasTasks()) {
        begun.add(job);
      } else if (job.stage() instanceof Stage.Waiting waiting) {
        dispatcher.dispatchWhenDue(job, waiting);
      } else {
        jobs.addLeaving(job);
      }
    }
    arrays.recover(begun, tasks, notes);
    blocked.forEach(dependencies::add);
    ownersChanged();
    for (OpenJob job : open) {
      if (runsElsewhereLost != null
          && job.stage() instanceof Stage.Dispatched out
          && !out.node().equals(name)) {
        reconciler.lose(new DispatchedJob(job, out), runsElsewhereLost);
      }
    }
    reconciler.offerAgain(open);
    loop.later(this::boardChanged);
  }

  /**
   * Stops working on its jobs, while it cannot tell whether its standby has taken them over. They
   * stay listed, and keep their ids.
   *
   * @param goesOn holds for the keys of the jobs that are not to be parked
   */
  public void park(LongPredicate goesOn) {
    List<OpenJob> parked =
        jobs.all().stream().filter(job -> !goesOn.test(job.decided().key())).toList();
    for (OpenJob job : parked) {
      var unused = dispatcher.leaveStage(job);
      jobs.removeLeaving(job);
      job.park();
      arrays.park(job);
      dependencies.park(job);
    }
    parked.forEach(writes::show);
  }

  /** Takes up the parked jobs, up to that key, as the journal has them. */
  public void resume(Recovered journal, long parkedUpTo) {
    List<OpenJob> parked = jobs.all().stream().filter(OpenJob::isParked).toList();
    // The journal may have been read before a takeover completed the hand-over of a parked job.
    List<JobRecord> stillHere =
        journal.unfinishedJobs().stream()
            .filter(record -> record.key() <= parkedUpTo && jobs.withKey(record.key()) != null)
            .toList();
    parked.forEach(jobs::remove);
    List<OpenJob> open = stillHere.stream().map(record -> open(record, journal)).toList();
    parked.stream()
        .filter(job -> jobs.withKey(job.decided().key()) == null)
        .forEach(dependencies::over);
    open.forEach(writes::show);
    takeUp(open, journal.notes(), parkedRunsLost);
    parkedRunsLost = null;
    parked.forEach(OpenJob::tellWatchers);
  }

  /**
   * Says why it cannot take a dead home's jobs now, to follow "but". A queue that is within its
   * limit takes all of them, even if they carry it past that limit.
   */
  Optional<String> obstacleToInheriting() {
    return jobs.isOverLimit() ? Optional.of("its queue is full") : Optional.empty();
  }

  /**
   * Journals a dead home's jobs with some other records, all of them or none, and lets them go on.
   */
  void inherit(
      String from,
      List<JobRecord> records,
      Notes notes,
      List<JournalRecord> along,
      Runnable owned,
      Reply<Boolean> durable) {
    List<OpenJob> all =
        records.stream()
            .map(
                record ->
                    new OpenJob(
                        views,
                        loop,
                        record,
                        WallClock.elapsed(record.submittedAt(), loop.wallTime())))
            .toList();
    all.forEach(jobs::add);
    writes.addAll(
        all,
        Stream.<JournalRecord>concat(notes.all().stream(), along.stream()).toList(),
        Reply.of(
            accepted -> {
              owned.run();
              takeUp(all.stream().filter(job -> !job.isParked()).toList(), notes, null);
              reconciler.foundDead(from);
              durable.ok(true);
            },
            refusal -> {
              all.forEach(jobs::remove);
              durable.refuse(refusal);
            }));
  }

  /** Gives up the runs that a takeover has left with another owner, or with none. */
  public void ownersChanged() {
    reconciler.loseRunsOfOthers(custody::owns);
  }

  /** Journals and dispatches a job whose id is free. */
  void accept(String tenant, JobSpec spec, @Nullable String machineType, Reply<Job> reply) {
    long key = keys.next();
    JobSpec named = spec.id() == null ? spec.withId(idFor(key)) : spec;
    JobHistory history =
        Journalling.isWaived(spec)
            ? JobHistory.unjournalled(incarnation)
            : JobHistory.forMachineType(machineType);
    take(new JobRecord(key, tenant, named, loop.wallTime(), history), Duration.ZERO, reply);
  }

  /** Returns an id that no job of this home has had. */
  String newId() {
    return idFor(keys.next());
  }

  private String idFor(long key) {
    return name + "-" + Long.toString(key, Character.MAX_RADIX);
  }

  /** Journals jobs whose ids are free, with some other records: all of them or none. */
  void acceptAll(
      String tenant, List<Draft> drafts, List<JournalRecord> along, Reply<List<Job>> reply) {
    List<OpenJob> all = new ArrayList<>();

    for (Draft draft : drafts) {
      JobRecord record = draft.asRecord(keys.next(), tenant, loop.wallTime());
      OpenJob job = new OpenJob(views, loop, record, Duration.ZERO);
      if (record.isBlocked()) {
        job.decide(record.history().hold(Dependencies.reasonToWait(record.spec())));
      }
      jobs.add(job);
      all.add(job);
    }
    writes.addAll(
        all,
        along,
        Reply.of(
            accepted -> {
              reply.ok(accepted);
              // Some may have been cancelled by whoever heard that they were accepted.
              all.removeIf(job -> !(job.stage() instanceof Stage.Waiting));
              // Those that wait go first, so that the others are placed with the weights they
              // inherit.
              all.stream()
                  .filter(job -> job.decided().isBlocked())
                  .toList()
                  .forEach(dependencies::add);
              all.forEach(this::begin);
            },
            refusal -> {
              all.forEach(jobs::remove);
              reply.refuse(refusal);
            }));
  }

  private void begin(OpenJob job) {
    deadlines.watch(job);
    if (job.durable().isBlocked() || !(job.stage() instanceof Stage.Waiting)) {
      return;
    }
    if (job.decided().spec().hasTasks()) {
      arrays.start(job);
    } else {
      dispatcher.placeSoon(job);
    }
  }

  /** Like {@link #accept}, for an unfinished job of a draining home. */
  void adopt(JobRecord arriving, Reply<Job> reply) {
    take(
        arriving.withKey(keys.next()),
        WallClock.elapsed(arriving.submittedAt(), loop.wallTime()),
        reply);
  }

  private void take(JobRecord waiting, Duration age, Reply<Job> reply) {
    OpenJob job = new OpenJob(views, loop, waiting, age);
    jobs.add(job);
    if (waiting.isBlocked()) {
      job.decide(waiting.history().hold(Dependencies.reasonToWait(waiting.spec())));
      add(
          job,
          PlacementDecision.UNKNOWN,
          () -> {
            // It may have been cancelled by whoever heard that it was accepted.
            if (job.stage() instanceof Stage.Waiting) {
              dependencies.add(job);
            }
          },
          reply);
    } else {
      dispatcher.dispatch(job, (decision, durable) -> add(job, decision, durable, reply));
    }
  }

  private void add(OpenJob job, PlacementDecision decision, Runnable durable, Reply<Job> reply) {
    writes.add(
        job,
        decision,
        Reply.of(
            accepted -> {
              deadlines.watch(job);
              reply.ok(accepted);
              durable.run();
            },
            refusal -> {
              abandon(job);
              reply.refuse(refusal);
            }));
  }

  /**
   * Makes the job final, unless it is so already or is leaving, and returns whether it did. Its
   * watchers hear when it is durable.
   */
  public boolean cancel(OpenJob job) {
    boolean open = job.stage() instanceof Stage.Waiting || job.stage() instanceof Stage.Dispatched;
    if (open) {
      end(job, job.cancelled());
    }
    return open;
  }

  /** Cancels the jobs that were made for one node each, and whose nodes have been revoked. */
  public void cancelCopiesFor(Predicate<String> revoked) {
    jobs
        .newestBefore(Long.MAX_VALUE)
        .filter(
            job ->
                job.stage() instanceof Stage.Waiting
                    && EveryNode.nodeOf(job.decided().spec()).filter(revoked).isPresent())
        .toList()
        .stream()
        .filter(job -> job.stage() instanceof Stage.Waiting)
        .forEach(
            job -> end(job, AttemptOutcome.unreported(JobState.CANCELLED, "its node was revoked")));
  }

  /** Returns a number that changes whenever any job does, also across restarts. */
  public long changes() {
    return writes.changes();
  }

  /** Returns the nodes that hold its jobs, or are to inherit some. */
  public Stream<String> partners() {
    return Stream.concat(dispatches.workers().stream(), jobs.leaving().stream().map(OpenJob::heir));
  }

  public boolean hasUnplaced() {
    return dispatcher.hasUnplaced();
  }

  /**
   * Makes sure that all later jobs get keys above this one, and returns such a key that no job has.
   */
  public long reserveKey(long key) {
    keys.stayAbove(key);
    return keys.next();
  }

  /** Takes a worker's report on one of this home's runs. */
  public void receive(String worker, PeerMessage.ToHome message) {
    reports.receive(worker, message);
  }

  /** Offers a worker again all that it should hold, as either end may have restarted. */
  public void sessionStarted(String worker, String workerStore) {
    dispatches.sessionStarted(worker, workerStore);
    reconciler.sessionStarted(worker);
    boardChanged();
  }

  public void sessionEnded(String worker) {
    dispatches.sessionEnded(worker);
  }

  /** Counts what a cloud machine held as lost at once, since it will not be back. */
  public void machineGone(String worker) {
    reconciler.machineGone(worker);
  }

  /** Counts what some workers held as lost at once, since they were revoked. */
  public void loseRunsAt(Predicate<String> revoked) {
    reconciler.loseRunsAt(revoked);
  }

  /** Counts every attempt on another node as lost, all in this turn of the loop. */
  public void loseRunsElsewhere(String reason) {
    parkedRunsLost = custody.isInDoubt() ? reason : null;
    reconciler.loseRunsOutside(name, reason);
  }

  /** Tries the jobs that no node could take. */
  public void boardChanged() {
    dispatcher.checkUnplaced();
  }

  /** Looks again at all that waits. Call it about once a second. */
  public void tick() {
    dispatcher.tick();
    arrays.tick();
    // A gang is asked back only once its offer has gone out. An offer that followed the request
    // would bring back a gang that this home has let go.
    handoverRules.gangsToWithdraw().stream()
        .filter(reconciler::isOffered)
        .forEach(
            gang -> sender.send(gang.out().node(), new PeerMessage.Withdraw(gang.out().run())));
    reconciler.tick();
  }

  private void attemptEnded(OpenJob job, AttemptOutcome outcome) {
    if (outcome.state() == JobState.SUCCEEDED || !job.hasRetryLeft()) {
      end(job, outcome);
      return;
    }
    JobHistory history = job.decided().history();
    Duration backOff = BackOff.after(history.attempt(), outcome.state());
    String reason =
        "attempt %d ended as %s (%s); waiting %s to retry"
            .formatted(
                history.attempt(),
                outcome.state().label(),
                outcome.reason(),
                Durations.format(backOff));
    Runnable forget = dispatcher.leaveStage(job);
    job.decide(history.retry(reason, loop.wallTime().plus(backOff)));
    writes.update(job, null, forget);
    dispatcher.dispatchWhenDue(job, (Stage.Waiting) job.stage());
  }

  private void end(OpenJob job, AttemptOutcome outcome) {
    Runnable forget = dispatcher.leaveStage(job);
    List<JournalRecord> along = arrays.ending(job, outcome);
    job.end(outcome);
    writes.end(
        job,
        along,
        () -> {
          forget.run();
          jobs.remove(job);
          if (!job.decided().spec().hasTasks()) {
            ranToItsEnd(job);
          }
          job.tellWatchers();
        });
    // The jobs that wait for a task hear of its end first. Otherwise its array could end before
    // they did, and they would take the task for one that never ran.
    dependencies.over(job);
    arrays.ended(job);
  }

  private void ranToItsEnd(OpenJob job) {
    metrics.jobEnded(job.toJob());
    if (job.decided().spec().function() != null) {
      files.callEnded(job.decided().tenant(), job.decided().spec());
    }
    if (job.decided().history().machineType() != null) {
      tunedRuns.accept(job.decided());
    }
  }

  /** Undoes the dispatch of a job that the journal refused. */
  private void abandon(OpenJob job) {
    dispatcher.leaveStage(job).run();
    if (!job.isParked()) {
      job.decide(JobHistory.NEW);
    }
    jobs.remove(job);
  }

  private final class DependencyHost implements Dependencies.Host {
    @Override
    public void release(OpenJob job, List<JobInput> inputs) {
      job.decide(job.decided().history().release(inputs));
      if (job.decided().spec().hasTasks()) {
        writes.update(job, null, () -> {});
        arrays.start(job);
        return;
      }
      // At once, so that the release is journalled with whatever becomes of the job.
      dispatcher.dispatch(job, (decision, durable) -> writes.update(job, decision, durable));
    }

    @Override
    public void cancel(OpenJob job, String reason) {
      end(job, AttemptOutcome.unreported(JobState.CANCELLED, reason));
    }

    @Override
    public void hold(OpenJob job, String reason) {
      job.decide(job.decided().history().hold(reason));
      writes.update(job, null, () -> {});
    }

    /** A worker ranks a job as it was offered, so one that has not started is asked back. */
    @Override
    public void raised(OpenJob job) {
      TaskArray array = job.tasks();
      if (array != null) {
        array.open().stream().filter(task -> task.inherit(job.weight())).forEach(this::raised);
      }
      if (job.stage() instanceof Stage.Dispatched out
          && out.cloudOffer() == null
          && !job.isWithController()) {
        store.afterWrites(
            () -> {
              if (job.isCurrent(out.run())
                  && !job.hasStarted()
                  && reconciler.isOffered(new DispatchedJob(job, out))) {
                job.askedBack();
                sender.send(out.node(), new PeerMessage.Withdraw(out.run()));
              }
            });
      }
    }
  }

  private final class ArrayHost implements TaskArrays.Host {
    @Override
    public OpenJob open(OpenJob array, JobSpec spec) {
      JobRecord record =
          new JobRecord(
              keys.next(),
              array.decided().tenant(),
              spec,
              loop.wallTime(),
              JobHistory.forMachineType(array.decided().history().machineType()));
      OpenJob task = new OpenJob(views, loop, record, Duration.ZERO);
      // Its array is durable, so a restart would find it queued.
      task.madeDurable(record);
      task.inherit(array.weight());
      jobs.add(task);
      deadlines.watch(task);
      return task;
    }

    @Override
    public void add(OpenJob task, boolean placed, List<JournalRecord> along) {
      JobDispatcher.Write journal =
          (decision, durable) -> writes.addTask(task, decision, along, durable);
      if (placed) {
        dispatcher.dispatch(task, journal);
      } else {
        journal.append(PlacementDecision.UNKNOWN, () -> {});
      }
    }

    @Override
    public void end(OpenJob job, AttemptOutcome outcome) {
      if (!job.decided().history().isOver()) {
        Home.this.end(job, outcome);
      }
    }

    @Override
    public boolean hasRoom(String tenant, JobSpec task) {
      return store.failure().isEmpty()
          && jobs.limitAgainst(tenant, task, tenants.cap(tenant)).isEmpty();
    }

    @Override
    public int slotsInReach() {
      return placer.slotsInReach();
    }
  }

  private final class ReconcilerHost implements Reconciler.Host {
    @Override
    public void offerAgain(DispatchedJob dispatch) {
      dispatcher.offerAgain(dispatch);
    }

    @Override
    public void attemptEnded(OpenJob job, AttemptOutcome outcome) {
      Home.this.attemptEnded(job, outcome);
    }
  }
}
