package dev.edgewise.node.core.home;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.EveryNode;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.event.HomeEvents;
import dev.edgewise.node.core.peers.Peer;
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
import dev.edgewise.node.model.copy.CopyQueries;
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
import dev.edgewise.node.model.run.RunId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sees accepted jobs through to one final state: dispatches, retries, fences and reconciles. */
public final class Home {
  /*
   * No message is sent before its cause is durable. An offer goes out after the dispatch is journalled, so a
   * restart knows every worker that may hold the job. A worker is told to forget a run after what
   * replaced it is journalled, so a restart never offers a forgotten run again.
   *
   * The one exception is an offer to this node's own worker, which must count in the very next
   * quote. It is safe because that worker's start record queues behind ours in the same journal.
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
  private final OutcomeCollector outcomes;
  private final UnplacedJobs unplaced;
  private final Reconciler reconciler;
  private final Withdrawals withdrawals;
  private final CallDeadlines deadlines;
  private final Dependencies dependencies;
  private final TaskArrays arrays;
  private final TenantLimits tenants;
  private final HandoverRules handover;

  private final Consumer<JobRecord> tunedRuns;

  private final HomeEvents events;
  private final JobWrites writes;
  private final Offers offers;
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
    this.offers = new Offers(placer, files);
    this.dispatches = new DispatchIndex(loop);
    this.outcomes = new OutcomeCollector(loop, parts.jobFiles(), parts.logs(), custody);
    this.withdrawals = new Withdrawals(loop, placer);
    this.deadlines = new CallDeadlines(loop, dispatches, this::end);
    this.arrays = new TaskArrays(loop, jobs, store, new ArrayHost());
    this.dependencies = new Dependencies(loop, store, jobs, arrays, new DependencyHost());
    this.handover =
        new HandoverRules(
            placer,
            dispatches,
            job -> job.decided().array().isPresent() || dependencies.isAwaited(job));
    this.unplaced =
        new UnplacedJobs(
            loop,
            job -> handover.heirOf(job).isPresent() || placer.canPlace(job.decided()),
            this::place);
    this.reconciler = new Reconciler(loop, dispatches, placer, timeouts, new ReconcilerHost());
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

  TaskArrays arrays() {
    return arrays;
  }

  String name() {
    return name;
  }

  public Custody custody() {
    return custody;
  }

  /** Returns a job that is not open as users see it. */
  Job show(JobRecord stored) {
    return views.of(stored, null);
  }

  /**
   * Takes up the journal's unfinished jobs, before any session starts. Those up to the key are
   * parked.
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
        dispatchWhenDue(job, waiting);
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
   * Does nothing more for its jobs, but for those of some keys. They stay listed, and keep their
   * ids.
   */
  public void park(LongPredicate goesOn) {
    List<OpenJob> parked =
        jobs.all().stream().filter(job -> !goesOn.test(job.decided().key())).toList();
    for (OpenJob job : parked) {
      var unused = leaveStage(job);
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
   * Says why it cannot take a dead home's jobs now, to follow "but". One takeover may pass its
   * limit.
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
      unplaced.placeSoon(job);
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
      dispatch(
          job, placer.place(waiting), (decision, durable) -> add(job, decision, durable, reply));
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
    return !unplaced.isEmpty();
  }

  /** Keeps new jobs above a key, and returns one above it that no job has. */
  public long reserveKey(long key) {
    keys.stayAbove(key);
    return keys.next();
  }

  /** Begins to promise jobs to another home. With null, no node can take them for now. */
  public void handOverTo(@Nullable Heir next) {
    handover.setHeir(next);
    if (next != null) {
      unplaced.checkAll();
    }
  }

  /** Names a job that holds up the hand-over, and will not move on by itself. */
  public Optional<String> obstacleToLeaving() {
    if (custody.isInDoubt()) {
      return Optional.of("it cannot tell whether its standby has taken over its jobs");
    }
    return jobs.newestBefore(Long.MAX_VALUE)
        .flatMap(
            job ->
                handover
                    .whyStuck(job, unplaced.contains(job))
                    .map(why -> "the job '" + job.decided().id() + "' " + why)
                    .stream())
        .findFirst();
  }

  /** Ends the jobs that are promised to a revoked node, which may or may not have run them. */
  public void loseLeavingTo(Predicate<String> revoked) {
    for (OpenJob job : jobs.leaving().stream().filter(each -> revoked.test(each.heir())).toList()) {
      jobs.removeLeaving(job);
      end(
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

  public void receive(String worker, PeerMessage.ToHome message) {
    OpenJob job = jobs.ofRun(message.run(), name);
    if (job == null || !job.isCurrent(message.run())) {
      store.afterWrites(() -> disown(worker, message.run()));
    } else if (message instanceof PeerMessage.Progress progress) {
      // A gang's workers report too, but only to hear if it is over.
      if (worker.equals(((Stage.Dispatched) job.stage()).node())) {
        job.recordProgress(progress);
        writes.show(job);
      }
    } else if (message instanceof PeerMessage.GangStarted started) {
      String tier = placer.gangs().tierOf(job.decided().spec()).orElse(null);
      job.decide(job.decided().history().gangStarted(started.workers(), tier));
      writes.update(job, null, () -> {});
    } else if (message instanceof PeerMessage.Finished finished) {
      JobHistory history = job.decided().history();
      JobHistory.Run run = history.runOf(history.attempt()).orElseThrow();
      boolean onCloudMachine =
          run.tier() != null && ((Stage.Dispatched) job.stage()).cloudOffer() == null;
      outcomes.begin(
          new OutcomeCollector.Delivery(
              run.sources().get(0).node(),
              onCloudMachine ? run.sources() : List.of(),
              job.decided().tenant(),
              finished,
              () -> job.isCurrent(finished.run()),
              outcome -> attemptEnded(job, outcome)));
    } else if (message instanceof PeerMessage.Movable movable) {
      DispatchedJob dispatch = new DispatchedJob(job, (Stage.Dispatched) job.stage());
      // Only after the offer: one that came later would bring back a run that this home has let go.
      if (reconciler.isOffered(dispatch)
          && withdrawals.begin(
              dispatch, offers.assignment(job, dispatch.out(), false), movable.waitCost())) {
        sender.send(worker, new PeerMessage.Withdraw(movable.run()));
      }
    } else if (message instanceof PeerMessage.Declined) {
      // A coordinator keeps its record of a declined task until it is told to let go.
      boolean keptThere = ((Stage.Dispatched) job.stage()).cloudOffer() != null;
      Runnable forget = leaveStage(job);
      if (job.declined()) {
        metrics.jobMoved();
      } else {
        metrics.offerDeclined();
      }
      if (keptThere) {
        writes.update(job, null, forget);
      }
      unplaced.placeSoon(job);
    }
  }

  /** A run that may be a successor's is left alone. Workers report again when a doubt is over. */
  private void disown(String worker, RunId run) {
    OpenJob job = jobs.ofRun(run, name);
    boolean mayBeParked =
        custody.isInDoubt()
            && (run.epoch() == 0 ? job != null && job.isParked() : run.epoch() != custody.epoch());
    if (custody.owns(run) && !mayBeParked && (job == null || !job.isCurrent(run))) {
      sender.send(worker, new PeerMessage.Forget(run));
    }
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
    String why = "the cloud machine " + worker + " was released";
    reconciler.loseSoon(dispatches.at(worker), why);
    for (String controller : List.copyOf(dispatches.workers())) {
      reconciler.loseSoon(
          dispatches
              .at(controller)
              .filter(each -> isGangWithOutputsAt(each.job().decided(), worker)),
          why);
    }
  }

  private static boolean isGangWithOutputsAt(JobRecord job, String node) {
    return job.spec().workers() != null
        && !job.spec().outputs().isEmpty()
        && job.history()
            .runOf(job.history().attempt())
            .filter(run -> run.sources().get(0).node().equals(node))
            .isPresent();
  }

  /** Counts what some workers held as lost at once, since they were revoked. */
  public void loseRunsAt(Predicate<String> revoked) {
    dispatches.workers().stream()
        .filter(revoked)
        .toList()
        .forEach(worker -> reconciler.loseSoon(dispatches.at(worker), worker + " was revoked"));
  }

  /** Counts every attempt on another node as lost, all in this turn of the loop. */
  public void loseRunsElsewhere(String reason) {
    parkedRunsLost = custody.isInDoubt() ? reason : null;
    dispatches.workers().stream()
        .filter(worker -> !worker.equals(name))
        .flatMap(dispatches::at)
        .toList()
        .forEach(dispatch -> reconciler.lose(dispatch, reason));
  }

  /** Tries the jobs that no node could take. */
  public void boardChanged() {
    unplaced.checkAll();
  }

  /** Looks again at all that waits. Call it about once a second. */
  public void tick() {
    unplaced.tick();
    arrays.tick();
    // Only after the offer: one that came later would bring back a gang that this home has let go.
    handover.gangsToWithdraw().stream()
        .filter(reconciler::isOffered)
        .forEach(
            gang -> sender.send(gang.out().node(), new PeerMessage.Withdraw(gang.out().run())));
    reconciler.tick();
  }

  private void place(OpenJob job) {
    Optional<String> heir = handover.heirOf(job);
    if (heir.isPresent()) {
      unplaced.remove(job);
      job.decide(job.decided().history().leave(heir.get()));
      writes.update(job, null, () -> jobs.addLeaving(job));
      return;
    }
    Placer.Placement placement = placer.place(job.placing());
    // While the disk is behind, a new reason can wait for the next try.
    if (!(placement instanceof Placer.Unplaced nowhere)
        || (!job.awaitsDisk() && !job.stage().equals(new Stage.Waiting(nowhere.reason(), null)))) {
      dispatch(job, placement, (decision, durable) -> writes.update(job, decision, durable));
    }
  }

  private void dispatch(
      OpenJob job, Placer.Placement placement, BiConsumer<PlacementDecision, Runnable> journal) {
    JobRecord record = job.decided();
    if (placement instanceof Placer.Unplaced nowhere) {
      job.decide(record.history().hold(nowhere.reason()));
      unplaced.hold(job);
      journal.accept(nowhere.decision(), () -> {});
    } else if (placement instanceof Placer.Placed placed) {
      unplaced.remove(job);
      job.decide(
          record
              .history()
              .dispatch(
                  nextRun(record, placed.server().profile()),
                  placed.server().profile(),
                  placed.cloudOffer(),
                  placed.bid() != null && record.spec().workers() != null));
      Stage.Dispatched out = (Stage.Dispatched) job.stage();
      dispatches.add(out.node(), job);
      long serial = keys.next();
      if (placed.server() instanceof Peer peer) {
        JobQuotes.NodeBid bid = placed.bid();
        if (bid != null && placed.cloudOffer() != null) {
          peer.noteCloudOffer(
              placed
                  .cloudOffer()
                  .after(record.tenant(), bid.slots().get(0), placed.work(), bid.load().cpus()));
        } else if (bid != null) {
          peer.noteDispatch(serial, bid.slots(), bid.load());
        }
        journal.accept(
            placed.decision(),
            () -> {
              if (job.isCurrent(out.run()) && !dispatches.hasNewDisk(new DispatchedJob(job, out))) {
                sender.send(
                    out.node(), offers.offer(job, out, serial, placed.work(), placed.rival()));
              }
            });
      } else {
        // With no rival, since its own quote was exact.
        PeerMessage.Offer offer =
            new PeerMessage.Offer(
                offers.assignment(job, out, placed.rival() != null),
                serial,
                placed.work(),
                null,
                out.cloudOffer());
        // The standby hears of the worker's starts, but not of a gang controller's or a broker's.
        boolean waits =
            custody.writesWait() && (out.cloudOffer() != null || job.isWithController());
        journal.accept(
            placed.decision(),
            () -> {
              if (waits && job.isCurrent(out.run())) {
                sender.send(name, offer);
              }
            });
        if (!waits) {
          sender.send(name, offer);
        }
      }
    }
  }

  /**
   * An older worker would drop the epoch, and a call that is not journalled is never taken over.
   */
  private RunId nextRun(JobRecord job, NodeProfile worker) {
    boolean mayPassOn =
        worker.protocol().version() >= CopyQueries.PROTOCOL && !Journalling.isWaived(job.spec());
    return new RunId(
        name, job.key(), job.history().dispatches() + 1, mayPassOn ? custody.epoch() : 0);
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
    Runnable forget = leaveStage(job);
    job.decide(history.retry(reason, loop.wallTime().plus(backOff)));
    writes.update(job, null, forget);
    dispatchWhenDue(job, (Stage.Waiting) job.stage());
  }

  private void dispatchWhenDue(OpenJob job, Stage.Waiting waiting) {
    Instant due = waiting.notBefore();
    if (due == null) {
      unplaced.hold(job);
      return;
    }
    loop.after(
        BackOff.microsUntil(due, loop.wallTime()),
        () -> {
          if (job.stage().equals(waiting)) {
            unplaced.placeSoon(job);
          }
        });
  }

  private void end(OpenJob job, AttemptOutcome outcome) {
    Runnable forget = leaveStage(job);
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
    // In this order, or an array could end before its last task's waiters have heard of that.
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
    leaveStage(job).run();
    if (!job.isParked()) {
      job.decide(JobHistory.NEW);
    }
    jobs.remove(job);
  }

  /** Takes the job off the lists of its stage. The result tells its worker, if any, to let go. */
  private Runnable leaveStage(OpenJob job) {
    unplaced.remove(job);
    if (job.stage() instanceof Stage.Dispatched out) {
      dispatches.remove(out.node(), job);
      return () -> sender.send(out.node(), new PeerMessage.Forget(out.run()));
    }
    return () -> {};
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
      dispatch(
          job,
          placer.place(job.placing()),
          (decision, durable) -> writes.update(job, decision, durable));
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
      BiConsumer<PlacementDecision, Runnable> journal =
          (decision, durable) -> writes.addTask(task, decision, along, durable);
      if (placed) {
        dispatch(task, placer.place(task.placing()), journal);
      } else {
        journal.accept(PlacementDecision.UNKNOWN, () -> {});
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
      String worker = dispatch.out().node();
      long expected = placer.expectedMicros(dispatch.job().decided().spec(), worker);
      sender.send(
          worker, offers.offer(dispatch.job(), dispatch.out(), keys.next(), expected, null));
    }

    @Override
    public void attemptEnded(OpenJob job, AttemptOutcome outcome) {
      Home.this.attemptEnded(job, outcome);
    }
  }
}
