package dev.edgewise.node.core.gang;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.SilenceTimeouts;
import dev.edgewise.node.core.port.BackgroundExecutor;
import dev.edgewise.node.core.port.GangMachines;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.PeerSender;
import dev.edgewise.node.core.port.QueueLimit;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.core.port.TenantUsage;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.GangPosition;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.model.run.RunLocation;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs gangs for their homes: reserves devices all or none, starts the workers, ends them as one.
 */
public final class GangController {
  /*
   * To a home this is a worker, and to each worker a home, so attempts, retries, fencing and
   * reconciliation are the ordinary ones. No message is sent before its cause is durable: workers
   * start after the start is journalled, and are forgotten after the end is.
   */
  public static final String TOPIC_NAME = "gang";

  private static final Topic<GangRun.Saved> TOPIC = new Topic<>(TOPIC_NAME, GangRun.Saved.class);
  private static final int MAX_GANGS = 10_000;
  private static final Duration DISCOVERY_TIME = Duration.ofMinutes(1);
  private static final long RETRY_MICROS = 1_000_000;

  /**
   * What a gang controller is built from. The supplier lists every known node, this one included.
   */
  public record Parts(
      NodeProfile profile,
      Loop loop,
      Journal journal,
      PeerSender sender,
      PeerCalls calls,
      Supplier<Optional<String>> coordinator,
      BooleanSupplier cellsGovern,
      Supplier<List<NodeView>> servers,
      GangPlacer gangPlacer,
      BackgroundExecutor background) {
    boolean isCoordinator(String node) {
      return coordinator.get().filter(node::equals).isPresent();
    }
  }

  private final Parts parts;
  private final Loop loop;
  private final PeerSender sender;
  private final Journal journal;
  private final SilenceTimeouts timeouts;
  private final GangTimes times;
  private final OtherControllers others;
  private final PlanningLoop planning;
  private final Map<RunId, GangRun> gangs = new LinkedHashMap<>();
  private final Map<Long, GangRun> byAllocation = new LinkedHashMap<>();
  private final TenantUsage usage = new TenantUsage(new QueueLimit(MAX_GANGS, Long.MAX_VALUE));
  private final Map<String, Long> silentSince = new HashMap<>();

  /** Gangs that had started, and whose record cannot be read. They must not start again. */
  private final Set<String> unreadable = new HashSet<>();

  private final long startMicros;
  private long lastAllocation;

  public GangController(Parts parts, SilenceTimeouts timeouts) {
    this.parts = parts;
    this.loop = parts.loop();
    this.sender = parts.sender();
    this.journal = parts.journal();
    this.timeouts = timeouts;
    this.startMicros = loop.nowMicros();
    this.times = new GangTimes(journal);
    this.others = new OtherControllers(parts, times, gangs.values());
    this.planning = new PlanningLoop(parts, times, others, gangs.values(), this::applyPlan);
    // Incarnations are about a millisecond count, so no start reuses the keys of another.
    this.lastAllocation = -(parts.profile().incarnation() << 20);
  }

  /** Takes up the gangs that had started, before any session does. */
  public void recover(Notes notes) {
    times.recover(notes);
    for (GangRun.Saved saved : notes.under(TOPIC, unreadable::add)) {
      GangRun gang = new GangRun(saved.assignment(), loop.nowMicros());
      gang.allocation = saved.allocation();
      gang.outcome = saved.outcome();
      gang.phase = saved.outcome() == null ? GangRun.Phase.RUNNING : GangRun.Phase.ENDED;
      gang.allocatedMicros = loop.nowMicros();
      add(gang);
      byAllocation.put(saved.allocation().key(), gang);
      saved.allocation().stores().keySet().forEach(node -> silentSince.put(node, loop.nowMicros()));
    }
  }

  /**
   * Ends the gangs of a coordinator that this node has replaced. Their workers report to no other
   * controller, and stop when they hear from their homes that the attempt is over.
   */
  public void endInherited(Notes notes) {
    for (GangRun.Saved saved : notes.under(TOPIC)) {
      refuse(saved.assignment(), JobState.LOST, "the coordinator that ran the gang was taken over");
    }
  }

  public boolean isIdle() {
    return gangs.isEmpty();
  }

  /**
   * Refuses a gang that could never run on the known nodes or on those that can be rented for it,
   * or that there is no room to queue.
   */
  public void check(
      Queries.CheckGang query,
      boolean knowsAllNodes,
      List<NodeProfile> rentable,
      Reply<Boolean> fits) {
    if (!usage.hasRoom(query.tenant(), 0)) {
      fits.refuse(new EdgewiseException(429, fullness()));
      return;
    }
    List<NodeProfile> nodes =
        Stream.concat(
                rentable.stream(),
                parts.servers().get().stream()
                    .map(NodeView::profile)
                    .filter(node -> node.rental() == null))
            .toList();
    parts
        .background()
        .run(
            () -> parts.gangPlacer().refusal(query.tenant(), query.gang(), nodes),
            // Just after a start, the nodes that it would fit on may be about to show up.
            fits.after(
                (Optional<String> refusal) ->
                    refusal
                        .filter(why -> knowsAllNodes || isPast(startMicros, DISCOVERY_TIME))
                        .ifPresentOrElse(
                            why ->
                                fits.refuse(
                                    new EdgewiseException(400, "the gang can never run: " + why)),
                            () -> fits.ok(true))));
  }

  /**
   * Says what a gang is doing, to follow "it is"; empty if the run is no gang of this gang
   * controller's.
   */
  public Optional<String> describe(RunId run) {
    return Optional.ofNullable(gangs.get(run)).map(GangRun::describe);
  }

  /** Answers with each tenant's cells and their use. */
  public void usage(Queries.GetCells query, Reply<Queries.Cells> reply) {
    List<GangPlacer.Host> hosts = planning.hosts();
    parts
        .background()
        .run(
            () ->
                new Queries.Cells(
                    parts.gangPlacer().usage(hosts).stream()
                        .filter(
                            usage ->
                                query.tenant() == null || usage.tenant().equals(query.tenant()))
                        .toList()),
            reply);
  }

  /** Takes word of the gang that has waited longest at another controller. */
  public boolean hear(OldestGang gang) {
    others.hear(gang);
    return true;
  }

  /** Hands back the gangs that have not started. */
  public void drain(Supplier<BoardEntry> entry) {
    for (GangRun gang : List.copyOf(gangs.values())) {
      if (gang.phase == GangRun.Phase.WAITING || gang.phase == GangRun.Phase.RESERVING) {
        decline(gang.assignment.run(), entry);
      }
    }
  }

  /** Hands back a gang at its home's wish, unless it has devices. */
  public void withdraw(RunId run, Supplier<BoardEntry> entry) {
    GangRun gang = gangs.get(run);
    if (gang != null && gang.phase == GangRun.Phase.WAITING) {
      decline(run, entry);
    }
  }

  private void decline(RunId run, Supplier<BoardEntry> entry) {
    forget(run);
    sender.send(run.home(), new PeerMessage.Declined(run, entry.get()));
  }

  /** Takes a home's offer of a whole gang. */
  public void consider(Assignment assignment) {
    if (gangs.containsKey(assignment.run())) {
      return;
    }
    if (unreadable.contains(assignment.run().toString())) {
      refuse(
          assignment,
          JobState.LOST,
          parts.profile().name() + " cannot read its record of the gang");
    } else if (!usage.hasRoom(assignment.tenant(), 0)) {
      refuse(assignment, JobState.FAILED, fullness());
    } else {
      add(new GangRun(assignment, loop.nowMicros()));
      planning.request();
    }
  }

  private void add(GangRun gang) {
    gangs.put(gang.assignment.run(), gang);
    usage.add(gang.assignment.tenant(), 0);
  }

  private void refuse(Assignment assignment, JobState state, String why) {
    sender.send(
        assignment.home(),
        new PeerMessage.Finished(assignment.run(), AttemptOutcome.unreported(state, why)));
  }

  /** Lets go of a gang that its home has finished with. Any other run is passed over. */
  public void forget(RunId run) {
    if (!unreadable.isEmpty() && unreadable.remove(run.toString())) {
      journal.erase(TOPIC, run.toString());
    }
    GangRun gang = gangs.remove(run);
    if (gang == null) {
      return;
    }
    usage.remove(gang.assignment.tenant(), 0);
    GangAllocation allocation = gang.allocation;
    if (allocation != null) {
      byAllocation.remove(allocation.key());
      journal.erase(
          TOPIC,
          gang.id(),
          () -> {
            allocation.runs().forEach(this::release);
            if (gang.holdsDevices()) {
              planning.freed(allocation);
            }
            planning.request();
          });
    } else {
      planning.request();
    }
  }

  public Stream<RunId> runs() {
    return gangs.keySet().stream();
  }

  /** Returns the nodes on which its gangs have workers. */
  public Stream<String> nodes() {
    return byAllocation.values().stream()
        .flatMap(gang -> gang.allocation().stores().keySet().stream());
  }

  /** Tells their owners again of the gangs that a home dispatched. */
  public void reportAgain(String home) {
    gangs.values().stream()
        .filter(gang -> gang.assignment.home().equals(home))
        .toList()
        .forEach(this::report);
  }

  /** Takes word of one of a gang's workers. */
  public void receive(String node, PeerMessage.ToHome message) {
    GangRun gang = byAllocation.get(message.run().job());
    int rank = message.run().dispatch();
    if (gang == null || !gang.needs(message.run())) {
      if (!(message instanceof PeerMessage.Declined)) {
        journal.afterWrites(() -> release(new RunLocation(node, message.run())));
      }
    } else if (message instanceof PeerMessage.Ready ready) {
      workerIsReady(gang, rank, ready.rendezvous());
    } else if (message instanceof PeerMessage.Declined) {
      lose(gang, node + " declined worker " + rank);
    } else if (message instanceof PeerMessage.Finished finished) {
      if (gang.hasStarted()
          || (gang.phase == GangRun.Phase.RESERVING
              && finished.outcome().state() == JobState.FAILED)) {
        gang.workerEnded(rank, finished.outcome()).ifPresent(outcome -> end(gang, outcome));
      } else {
        lose(gang, node + " dropped worker " + rank);
      }
    }
  }

  /** Repeats to a node all that it should know as a worker. */
  public void sessionStarted(String node, String store) {
    silentSince.remove(node);
    for (GangRun gang : List.copyOf(gangs.values())) {

      String chosenStore = gang.holdsDevices() ? gang.allocation().stores().get(node) : null;
      if (chosenStore == null) {
        continue;
      }
      if (!chosenStore.equals(store)) {
        lose(gang, node + " came back with a new data directory");
      } else if (gang.phase == GangRun.Phase.RESERVING) {
        lose(gang, node + " was out of reach");
      } else if (gang.phase == GangRun.Phase.RUNNING) {
        offer(gang, node::equals);
      }
    }
    replanIfAnyWaits();
  }

  public void sessionEnded(String node) {
    for (GangRun gang : List.copyOf(byAllocation.values())) {
      if (gang.allocation().stores().containsKey(node)) {
        silentSince.putIfAbsent(node, loop.nowMicros());
        if (gang.phase == GangRun.Phase.RESERVING) {
          lose(gang, node + " fell silent");
        }
      }
    }
  }

  /** Ends the gangs that still need a cloud machine which will not come back. */
  public void machineGone(String node) {
    for (GangRun gang : List.copyOf(byAllocation.values())) {
      if (gang.unfinishedWorkers().stream().anyMatch(run -> run.node().equals(node))) {
        lose(gang, "the cloud machine " + node + " was released");
      }
    }
  }

  /** Gives up on what has taken too long, and looks at the queue again. Call it once a second. */
  public void tick(Supplier<BoardEntry> entry) {
    if (isDisplacedByCells()) {
      drain(entry);
    } else if (!parts.cellsGovern().getAsBoolean()) {
      others.announce();
    }
    for (GangRun gang : List.copyOf(byAllocation.values())) {
      if (gang.phase == GangRun.Phase.RESERVING
          && isPast(gang.allocatedMicros, timeouts.giveUpAfter())) {
        lose(gang, "its reservation expired");
      } else if (gang.phase == GangRun.Phase.RUNNING) {
        List<String> nodes = gang.unfinishedWorkers().stream().map(RunLocation::node).toList();
        // When all are silent it may be this node that is cut off, from a gang that is healthy.
        Duration limit =
            silentSince.keySet().containsAll(nodes) ? timeouts.giveUpAfter() : timeouts.moveAfter();
        nodes.stream()
            .filter(node -> hasBeenSilentFor(node, limit))
            .findFirst()
            .ifPresent(node -> lose(gang, node + " was silent for " + Durations.format(limit)));
      }
    }
    if (byAllocation.isEmpty()) {
      silentSince.clear();
    }
    replanIfAnyWaits();
  }

  /** Has machines rented for the waiting gangs that require them. Call it once a second. */
  public void rent(GangMachines machines, Supplier<BoardEntry> entry) {
    byAllocation.values().stream()
        .filter(GangRun::holdsDevices)
        .flatMap(gang -> gang.allocation().stores().keySet().stream())
        .forEach(machines::keep);
    List<GangRun> waiting =
        gangs.values().stream()
            .filter(
                gang ->
                    gang.phase == GangRun.Phase.WAITING || gang.phase == GangRun.Phase.RESERVING)
            .filter(gang -> !machines.rentable(gang.assignment.spec()).isEmpty())
            .toList();
    if (!parts.isCoordinator(parts.profile().name())) {
      // It has been taken over, and only its successor can rent.
      waiting.forEach(gang -> withdraw(gang.assignment.run(), entry));
    } else if (!parts.cellsGovern().getAsBoolean()) {
      Map<RunId, String> reasons =
          machines.rentFor(waiting.stream().map(gang -> gang.assignment).toList());
      waiting.forEach(gang -> gang.rentalReason = reasons.get(gang.assignment.run()));
    }
  }

  private boolean isDisplacedByCells() {
    return parts.cellsGovern().getAsBoolean() && !parts.isCoordinator(parts.profile().name());
  }

  private void replanIfAnyWaits() {
    if (gangs.size() > byAllocation.size()) {
      planning.request();
    }
  }

  private boolean hasBeenSilentFor(String node, Duration limit) {
    Long sinceMicros = silentSince.get(node);
    return sinceMicros != null && isPast(sinceMicros, limit);
  }

  private boolean isPast(long sinceMicros, Duration limit) {
    return loop.nowMicros() - sinceMicros >= Durations.toMicros(limit);
  }

  private void applyPlan(GangPlacer.Snapshot snapshot, GangPlacer.Plan plan) {
    Map<String, GangPlacer.Request> requests = snapshot.gangsById();
    Map<String, NodeProfile> up =
        parts.servers().get().stream()
            .filter(server -> server.unavailable().isEmpty())
            .map(NodeView::profile)
            .collect(Collectors.toMap(NodeProfile::name, node -> node));
    for (GangRun gang : List.copyOf(gangs.values())) {
      GangPlacer.Grant grant = plan.starts().get(gang.id());
      String eviction = plan.evictions().get(gang.id());
      if (eviction != null) {
        lose(gang, eviction);
      } else if (grant != null
          && !isDisplacedByCells()
          && gang.phase == GangRun.Phase.WAITING
          && grant.places().stream().allMatch(place -> up.containsKey(place.node()))) {
        reserve(
            gang,
            GangAllocation.of(
                parts.profile().name(),
                --lastAllocation,
                grant,
                up,
                requireNonNull(requests.get(gang.id())),
                loop.wallTime()));
      } else if (gang.notBeforeMicros / 1_000 < snapshot.now()) {
        gang.reason = plan.reasons().getOrDefault(gang.id(), GangRun.UNPLANNED);
      }
    }
  }

  private void reserve(GangRun gang, GangAllocation allocation) {
    gang.phase = GangRun.Phase.RESERVING;
    gang.allocation = allocation;
    gang.allocatedMicros = loop.nowMicros();
    gang.ready.clear();
    others.gotDevices(gang);
    byAllocation.put(allocation.key(), gang);
    offer(gang, node -> true);
  }

  private void workerIsReady(GangRun gang, int rank, GangPosition.@Nullable Rendezvous rendezvous) {
    gang.ready.set(rank);
    if (rendezvous != null) {
      gang.rendezvous = rendezvous;
    }
    if (gang.phase == GangRun.Phase.RESERVING
        && gang.ready.cardinality() == gang.assignment.spec().worldSize()) {
      gang.phase = GangRun.Phase.STARTING;
      gang.allocation =
          gang.allocation().meetingAt(requireNonNull(gang.rendezvous), loop.wallTime());
      gang.allocatedMicros = loop.nowMicros();
      journal.put(
          TOPIC,
          gang.id(),
          gang.saved(),
          () -> {
            if (gang.phase == GangRun.Phase.STARTING && gangs.containsKey(gang.assignment.run())) {
              gang.phase = GangRun.Phase.RUNNING;
              report(gang);
              // Had a node been replaced meanwhile, the gang would have ended.
              offer(gang, node -> true);
            }
          });
    }
  }

  private void offer(GangRun gang, Predicate<String> nodes) {
    List<PeerMessage.Offer> offers = gang.allocation().offers(gang.assignment);
    gang.unfinishedWorkers().stream()
        .filter(run -> nodes.test(run.node()))
        .forEach(run -> sender.send(run.node(), offers.get(run.id().dispatch())));
  }

  /** A gang that has not started goes back to the queue, at no cost to its retries. */
  private void lose(GangRun gang, String why) {
    if (gang.hasStarted()) {
      end(gang, gang.lost(why));
    } else if (gang.phase == GangRun.Phase.RESERVING) {
      byAllocation.remove(gang.allocation().key());
      gang.allocation().runs().forEach(this::release);
      planning.refused(gang.allocation());
      gang.phase = GangRun.Phase.WAITING;
      gang.allocation = null;
      gang.reason = "to try again, as " + why;
      // Two controllers that want the same devices must not keep colliding in step.
      gang.notBeforeMicros =
          loop.nowMicros()
              + new SplittableRandom(lastAllocation + gang.id().hashCode())
                  .nextLong(RETRY_MICROS, 3 * RETRY_MICROS);
      planning.request();
    }
  }

  private void end(GangRun gang, AttemptOutcome outcome) {
    gang.phase = GangRun.Phase.ENDING;
    gang.outcome = outcome;
    if (outcome.state() == JobState.SUCCEEDED && outcome.runTime() != null) {
      times.learn(gang.assignment.spec(), gang.allocation().span(), outcome.runTime());
    }
    journal.put(
        TOPIC,
        gang.id(),
        gang.saved(),
        () -> {
          gang.phase = GangRun.Phase.ENDED;
          gang.allocation().runs().stream()
              .filter(run -> !gang.needs(run.id()))
              .forEach(this::release);
          planning.freed(gang.allocation());
          report(gang);
          planning.request();
        });
  }

  private void report(GangRun gang) {
    RunId run = gang.assignment.run();
    boolean launched =
        gang.phase.compareTo(GangRun.Phase.RUNNING) >= 0 && gang.allocation().master() != null;
    if (launched) {
      sender.send(run.home(), new PeerMessage.GangStarted(run, gang.allocation().runs()));
    }
    sender.send(
        run.home(),
        gang.phase == GangRun.Phase.ENDED
            ? new PeerMessage.Finished(run, requireNonNull(gang.outcome))
            : new PeerMessage.Progress(
                run,
                launched ? JobState.RUNNING : JobState.QUEUED,
                null,
                launched ? gang.allocation().since() : null,
                0));
  }

  private void release(RunLocation worker) {
    sender.send(worker.node(), new PeerMessage.Forget(worker.id()));
  }

  private String fullness() {
    return "%s is full: it holds %d of its limit of %d gangs%s"
        .formatted(
            parts.profile().name(),
            gangs.size(),
            MAX_GANGS,
            gangs.size() < MAX_GANGS ? ", and keeps the rest for other tenants" : "");
  }
}
