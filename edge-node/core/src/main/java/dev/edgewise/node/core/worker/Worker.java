package dev.edgewise.node.core.worker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.Declines;
import dev.edgewise.algorithms.ondisc.Fairness;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.function.Instances;
import dev.edgewise.node.core.function.Room;
import dev.edgewise.node.core.learning.Footprints;
import dev.edgewise.node.core.learning.JobSizes;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.CoreMetrics;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Images;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.PeerSender;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.CallTerms;
import dev.edgewise.node.model.run.GangPosition;
import dev.edgewise.node.model.run.ResourceUsage;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.RunLocation;
import dev.edgewise.node.model.run.Staging;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes offers, runs them in its slots, and keeps each outcome until the home has journalled it.
 */
public final class Worker {
  /*
   * A run is journalled before it is launched, and that record stays until its home says to forget
   * it. So however often an offer is repeated, across restarts too, the run starts at most once.
   * Waiting runs are not journalled: their homes offer them again.
   */

  /**
   * What a worker is built from.
   *
   * @param ownTime turns a time of a node's monotonic clock into one of this node's
   */
  public record Parts(
      NodeProfile profile,
      Loop loop,
      Journal journal,
      PeerSender sender,
      Driver<Assignment> driver,
      JobFiles jobFiles,
      Images images,
      Instances instances,
      RunOwners owners,
      BiFunction<String, Long, Long> ownTime,
      CoreMetrics metrics,
      RunTimes runTimes,
      JobSizes sizes,
      Supplier<GangPosition.Rendezvous> rendezvous) {}

  private final NodeProfile profile;
  private final Loop loop;
  private final RunJournal journal;
  private final RunReports reports;
  private final OfferPricing pricing;
  private final Driver<Assignment> driver;
  private final CoreMetrics metrics;
  private final HeldRuns held;
  private final RunOwners owners;
  private final LocalNodeView view;
  private final Slots slots;
  private final InputStaging staging;
  private final Instances instances;
  private final FunctionCalls calls;
  private final BiFunction<String, Long, Long> ownTime;
  private final GangReservations reservations;
  private final AttemptHistory history;
  private final WaitingWork waiting;
  private final JobShapes shapes;
  private final Supplier<GangPosition.Rendezvous> rendezvous;
  private final Duration giveUpAfter;
  private final AttemptHost host = new AttemptHost();

  /** By silent gang controller, the alarm that stops its workers. */
  private final Map<String, Loop.Alarm> orphaning = new HashMap<>();

  private @Nullable BatchPool batches;
  private Runnable slotFreed = () -> {};

  public Worker(
      Parts parts,
      QueueLimit limit,
      Policy policy,
      Fairness fairness,
      Duration pauseAfter,
      Duration giveUpAfter) {
    this.profile = parts.profile();
    this.loop = parts.loop();
    this.journal = new RunJournal(loop, parts.journal());
    this.driver = parts.driver();
    this.metrics = parts.metrics();
    this.held = new HeldRuns(limit, parts.owners());
    this.owners = parts.owners();
    this.slots = new Slots(loop, profile, policy, fairness, parts.runTimes(), parts.sizes());
    this.staging = new InputStaging(profile, loop, parts.jobFiles(), parts.images(), owners, host);
    this.instances = parts.instances();
    this.calls = new FunctionCalls(loop, instances, slots.allocator(), journal, host);
    this.ownTime = parts.ownTime();
    this.reservations = new GangReservations(profile, loop, slots, pauseAfter, host);
    this.view =
        new LocalNodeView(
            profile, parts.journal(), held, slots, staging, parts.images(), instances);
    this.reports = new RunReports(parts.sender(), held, view);
    this.pricing = new OfferPricing(view, slots, staging, calls);
    this.history = new AttemptHistory(loop, slots.allocator());
    this.shapes = new JobShapes(profile.speed());
    this.waiting =
        new WaitingWork(
            loop, slots, job -> staging.transferLeftMicros(job) + calls.coldMicros(job), view);
    this.rendezvous = parts.rendezvous();
    this.giveUpAfter = giveUpAfter;
  }

  /** Takes up the journal's runs, before any session starts. */
  public void recover(List<JournalRecord.PutRun> runs) {
    AttemptOutcome interrupted =
        AttemptOutcome.unreported(JobState.LOST, profile.name() + " restarted while it ran");
    runs.forEach(
        stored -> held.keep(stored.run(), requireNonNullElse(stored.outcome(), interrupted)));
  }

  public void consider(PeerMessage.Offer offer) {
    GangPosition position = offer.assignment().position();
    if (position == null || !offer.run().ofGangWorker()) {
      considerJob(offer);
    } else {
      considerPosition(offer, position);
    }
  }

  /** Lets go of a run that its home has finished with. Any other run is passed over. */
  public void forget(RunId run) {
    Attempt attempt = held.attempt(run);
    if (held.claim(run)) {
      journal.erase(run);
    } else if (attempt != null) {
      if (attempt.phase() != Attempt.Phase.WAITING) {
        journal.erase(run);
      }
      attempt.stop(JobState.CANCELLED, "its home let go of it");
      drop(attempt);
    } else {
      // A gang's workers stay on record until their controller forgets them. It could otherwise
      // start them again.
      reservations
          .membersOf(run::equals)
          .forEach(member -> stop(member, JobState.CANCELLED, "its home let go of the gang"));
    }
  }

  /** Gives a job back to its home, unless it has started. Any other run is passed over. */
  public void withdraw(RunId run) {
    Attempt attempt = held.attempt(run);
    if (attempt != null && attempt.phase() == Attempt.Phase.WAITING && !run.ofGangWorker()) {
      handBack(attempt);
    }
  }

  private void handBack(Attempt unstarted) {
    drop(unstarted);
    reports.declined(unstarted);
  }

  /** Ends and frees the runs that no home will ever ask for. */
  public void expel(Predicate<RunId> unowned) {
    dropWaiting(attempt -> unowned.test(attempt.run));
    held.runs().filter(unowned).toList().forEach(this::forget);
  }

  /** Lets go of those of these runs that have not been launched. Their home offers them again. */
  public void forgetUnlaunched(Predicate<RunId> which) {
    dropWaiting(attempt -> which.test(attempt.run));
    held.attempts().stream()
        .filter(attempt -> !attempt.isLaunched() && which.test(attempt.run))
        .map(attempt -> attempt.run)
        .toList()
        .forEach(this::forget);
  }

  public void sessionStarted(String node) {
    Optional.ofNullable(orphaning.remove(node)).ifPresent(Loop.Alarm::cancel);
  }

  /**
   * Tells their owners again of all the runs that a home dispatched, as either end may have
   * restarted.
   */
  public void reportAgain(String home) {
    reports.repeatFor(home);
  }

  /**
   * Ends the reservations of a gang controller that is out of reach, and in time its running
   * workers.
   */
  public void sessionEnded(String controller) {
    reservations.membersFrom(controller).stream()
        .filter(member -> member.phase() == Attempt.Phase.WAITING)
        .forEach(this::drop);
    if (!reservations.membersFrom(controller).isEmpty()) {
      orphaning.computeIfAbsent(
          controller,
          unused ->
              loop.after(
                  Durations.toMicros(giveUpAfter),
                  () ->
                      stopAll(
                          run -> run.ofGangWorker() && run.home().equals(controller),
                          controller + " was silent for " + Durations.format(giveUpAfter))));
    }
  }

  /** Reports on the brief runs that are still here. Call it many times a second. */
  public void tick() {
    reports.sendDeferred();
  }

  /**
   * Tells the home of each gang that runs here, which answers if it has finished with the gang. So
   * a cancellation needs no gang controller. Call it about once a second.
   */
  public void reportGangs() {
    reports.gangsRunning(reservations.membersOf(gang -> true));
  }

  /** Takes no more offers, and hands back the attempts that have not started. */
  public void drain() {
    view.drain();
    reports.declined(dropWaiting(attempt -> true));
  }

  private List<Attempt> dropWaiting(Predicate<Attempt> which) {
    List<Attempt> unstarted =
        held.attempts().stream()
            .filter(attempt -> attempt.phase() == Attempt.Phase.WAITING && which.test(attempt))
            .toList();
    // All leave their slots first, or each release would start the next.
    unstarted.forEach(slots::vacate);
    unstarted.forEach(this::drop);
    return unstarted;
  }

  /** Ends attempts as lost. */
  public void stopAll(Predicate<RunId> which, String reason) {
    for (Attempt attempt : List.copyOf(held.attempts())) {
      if (which.test(attempt.run)) {
        stop(attempt, JobState.LOST, reason);
      }
    }
  }

  /** Returns whether no attempt is waiting or running here. */
  public boolean isIdle() {
    return held.attempts().isEmpty() && slots.allocator().residents().isEmpty();
  }

  /**
   * Pairs batch jobs by their footprints, or by Hugo* under a policy that binds jobs to slots. Call
   * it before any offer.
   */
  public void colocate(Footprints footprints, ColocationModel colocation) {
    slots.footprints().use(footprints);
    batches = new BatchPool(slots, profile, colocation);
    view.count(batches);
  }

  /** Changes the policy of an idle worker. */
  public void use(Policy policy) {
    if (!isIdle()) {
      throw new EdgewiseException(
          409, profile.name() + " has jobs in its slots; change its policy when it is idle");
    }
    slots.use(policy);
  }

  /** Says what a run is doing here, to follow "it is". */
  public String describe(RunId run) {
    Attempt attempt = held.attempt(run);
    String node = profile.name();
    if (attempt == null) {
      return (held.holds(run) ? "being reported by " : "on its way to ") + node;
    }
    return switch (attempt.phase()) {
      case WAITING -> "waiting on " + node + " " + whyWaiting(attempt);
      case PAUSED -> "paused on " + node + ", waiting " + slots.whyWaiting(attempt);
      case STARTING -> "starting on " + node;
      case FINISHING -> "over on " + node + ", which is storing its outputs";
      case STOPPING -> "being stopped on " + node;
      case RUNNING, PAUSING ->
          "running on %s in slot %d, with about %s left"
              .formatted(
                  node,
                  attempt.slot(),
                  Durations.approximate(Durations.ofMicros(slots.workLeft(attempt))));
    };
  }

  private String whyWaiting(Attempt attempt) {
    if (staging.awaitsInputs(attempt)) {
      return staging.whyWaiting(attempt);
    }
    return batches != null && batches.holds(attempt)
        ? batches.whyWaiting()
        : calls.whyCold(attempt).orElseGet(() -> slots.whyWaiting(attempt));
  }

  /** Returns what its jobs leave for the instances of functions. */
  public Room room() {
    return slots.allocator();
  }

  public HeldRuns held() {
    return held;
  }

  public WaitingWork waiting() {
    return waiting;
  }

  /** Has the listener called whenever a job that was not brief has left a slot idle. */
  public void onSlotFreed(Runnable listener) {
    slotFreed = listener;
  }

  public LocalNodeView view() {
    return view;
  }

  public AttemptHistory history() {
    return history;
  }

  private void considerJob(PeerMessage.Offer offer) {
    view.echo(offer);
    if (held.holds(offer.run())) {
      return;
    }
    Attempt attempt = new Attempt(offer, view.nextArrival(), shapes, loop, host);
    if (!mayTake(attempt)
        || (offer.rival() != null
            && Declines.clearlyWorse(pricing.costOf(attempt), offer.rival().cost()))) {
      reports.declined(attempt);
      return;
    }
    track(attempt);
    if (!Staging.isNeeded(attempt.spec)) {
      enterOnceWarm(attempt);
    }
  }

  private void considerPosition(PeerMessage.Offer offer, GangPosition position) {
    Attempt reserved = held.attempt(offer.run());
    if (reserved != null) {
      reserved.renew(offer.assignment());
      reservations.startIfDue(reserved);
    } else if (!held.holds(offer.run())) {
      Attempt member = new Attempt(offer, view.nextArrival(), shapes, loop, host);
      if (mayTake(member) && reservations.claim(member, position)) {
        track(member);
      } else {
        reports.declined(member);
      }
    }
  }

  private void enterOnceWarm(Attempt attempt) {
    if (!attempt.isCall() || calls.isWarmOrAwait(attempt)) {
      host.enter(attempt);
    } else {
      slots.expect(attempt);
    }
  }

  private boolean mayTake(Attempt attempt) {
    return view.intake() == NodeLoad.Intake.OPEN
        && !held.isFullFor(attempt.request.tenant())
        && profile.objection(attempt.spec).isEmpty();
  }

  private void track(Attempt attempt) {
    held.add(attempt);
    if (attempt.isCall()) {
      Long dropAt = requireNonNull(attempt.assignment().call()).dropAtMicros();
      calls.add(attempt, dropAt == null ? null : ownTime.apply(owners.nameOf(attempt.run), dropAt));
    }
    if (!attempt.run.ofGangWorker()) {
      waiting.add(attempt);
      if (Staging.isNeeded(attempt.spec)) {
        slots.expect(attempt);
      }
    }
    if (Staging.isNeeded(attempt.spec)) {
      staging.add(attempt);
    }
  }

  /** Stops tracking an attempt. One that was launched holds its memory until it has ended. */
  private void drop(Attempt attempt) {
    untrack(attempt);
    if (attempt.isLaunched()) {
      slots.vacate(attempt);
      slots.reschedule();
    } else {
      release(attempt);
    }
  }

  private void release(Attempt attempt) {
    reservations.release(attempt);
    slots.release(attempt);
    if (batches != null) {
      batches.remove(attempt);
      if (!view.isClosed()) {
        batches.fill();
      }
    }
    // After a brief job the next regular entry is soon enough, and such jobs would flood the board.
    if (attempt.ranMicros() >= Attempt.BRIEF_MICROS && waiting.isEmpty()) {
      slotFreed.run();
    }
  }

  private boolean untrack(Attempt attempt) {
    reports.forget(attempt);
    waiting.remove(attempt);
    staging.remove(attempt);
    calls.remove(attempt);
    instances.abandon(new AttemptSeat(attempt, slots.allocator()));
    return held.remove(attempt);
  }

  private void stop(Attempt attempt, JobState state, String reason) {
    attempt.stop(state, reason);
    slots.vacate(attempt);
    if (attempt.isLaunched()) {
      slots.reschedule();
    } else {
      ended(attempt, new Driver.Failed(reason));
    }
  }

  private void ended(Attempt attempt, Driver.Ending ending) {
    slots.vacate(attempt);
    boolean mayReturn =
        ending instanceof Driver.Undelivered
            && attempt.phase() != Attempt.Phase.STOPPING
            && requireNonNull(attempt.assignment().call()).mayReturn();
    AttemptOutcome outcome = attempt.ended(ending);
    if (mayReturn) {
      journal.erase(attempt.run);
      handBack(attempt);
      release(attempt);
      return;
    }
    history.ended(attempt, outcome.state());
    if (attempt.isLaunched()) {
      slots.footprints().ended(attempt, outcome);
    }
    if (untrack(attempt)) {
      held.keep(attempt.run, outcome);
      journal.ended(attempt, outcome);
      reports.finished(attempt.run, outcome);
    }
    // Only successes teach, or a node where a job fails fast would attract all jobs of its kind.
    if (outcome.state() == JobState.SUCCEEDED && !attempt.run.ofGangWorker()) {
      metrics.runMeasured(attempt.forecastMicros(), attempt.ranMicros());
      history.runMeasured(attempt.forecastMicros(), attempt.ranMicros());
      slots.learnFrom(attempt);
    }
    release(attempt);
  }

  private final class AttemptHost
      implements Attempt.Host, InputStaging.Listener, GangReservations.Host, FunctionCalls.Host {
    @Override
    public void staged(Attempt attempt) {
      if (!attempt.run.ofGangWorker()) {
        enterOnceWarm(attempt);
      }
    }

    @Override
    public void enter(Attempt attempt) {
      if (batches != null && !slots.policy().sharesSlots() && BatchPool.isBatch(attempt.spec)) {
        batches.add(attempt);
      } else {
        slots.add(attempt, anySlot -> true);
      }
    }

    @Override
    public void unseat(Attempt call) {
      slots.release(call);
      call.waitAgain();
      slots.expect(call);
      waiting.add(call);
    }

    @Override
    public void cannotRun(Attempt call, String reason) {
      if (requireNonNull(call.assignment().call()).hasAlternative()) {
        handBack(call);
      } else {
        failed(call, reason);
      }
    }

    @Override
    public void handBack(Attempt call) {
      Worker.this.handBack(call);
    }

    @Override
    public void tooLate(Attempt call) {
      stop(call, JobState.TIMED_OUT, CallTerms.tooLate(call.spec));
    }

    @Override
    public boolean awaitsInputs(Attempt member) {
      return staging.awaitsInputs(member);
    }

    @Override
    public void ready(Attempt member) {
      boolean isRankZero = member.run.dispatch() == 0;
      reports.ready(member, isRankZero ? rendezvous.get() : null);
    }

    @Override
    public void failed(Attempt attempt, String reason) {
      stop(attempt, JobState.FAILED, reason);
    }

    @Override
    public void start(Attempt attempt) {
      waiting.remove(attempt);
      AttemptSeat seat = new AttemptSeat(attempt, slots.allocator());
      if (attempt.isCall()) {
        calls.seat(attempt);
      } else if (attempt.needs.memory() == 0 && seat.gpus().isEmpty()) {
        journalStart(attempt);
      } else {
        instances.clearFor(seat, () -> journalStart(attempt));
      }
    }

    @Override
    public void launch(Attempt attempt, Function<Driver.Listener, Driver.Task> start) {
      attempt.launch(start.apply(listenerFor(attempt)));
      staging.launched(attempt);
      slots.rescheduleSoon();
    }

    private void journalStart(Attempt attempt) {
      if (attempt.assignment().position() != null && !attempt.run.ofGangWorker()) {
        Assignment alone = attempt.assignment();
        attempt.renew(
            new Assignment(
                attempt.run,
                alone.tenant(),
                attempt.spec,
                alone.attempt(),
                GangPosition.alone(
                    new RunLocation(profile.name(), attempt.run),
                    slots.allocator().gpusOf(attempt),
                    rendezvous.get())));
      }
      journal.starting(
          attempt,
          () -> {
            if (attempt.phase() == Attempt.Phase.STARTING) {
              launch(attempt, listener -> driver.start(attempt.assignment(), listener));
            }
          });
    }

    @Override
    public void changed(Attempt attempt) {
      reports.changed(attempt);
    }

    @Override
    public void timedOut(Attempt attempt) {
      stop(
          attempt,
          JobState.TIMED_OUT,
          "it ran longer than its timeout of "
              + Durations.format(requireNonNull(attempt.spec.timeout())));
    }

    private Driver.Listener listenerFor(Attempt attempt) {
      return new Driver.Listener() {
        @Override
        public void paused() {
          if (attempt.pauseTookEffect()) {
            metrics.preempted();
            slots.reschedule();
          }
        }

        @Override
        public void exited() {
          // Outputs may wait long for room. Any other end follows at once.
          if (attempt.exited() && !attempt.spec.outputs().isEmpty()) {
            slots.vacate(attempt);
            slots.reschedule();
          }
        }

        @Override
        public void used(ResourceUsage usage) {
          attempt.used(usage);
        }

        @Override
        public void ended(Driver.Ending ending) {
          Worker.this.ended(attempt, ending);
        }
      };
    }
  }
}
