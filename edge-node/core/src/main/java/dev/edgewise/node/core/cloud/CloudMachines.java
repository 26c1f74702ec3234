package dev.edgewise.node.core.cloud;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.PeerCalls;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Rental;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.RunId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts machines that run nodes, keeps their leases paid, and releases them. */
final class CloudMachines implements Backend {
  private static final Logger LOG = LoggerFactory.getLogger(CloudMachines.class);
  static final Topic<CloudMachine.Saved> TOPIC = new Topic<>("machine", CloudMachine.Saved.class);
  private static final long RETRY_MICROS = 5_000_000;

  /** How long a home gets to meet a new machine before its jobs go back all the same. */
  private static final long MEETING_MICROS = 10_000_000;

  /** A few times as long as it takes for a gang that still waits to say so again. */
  private static final long KEEP_MICROS = 3_000_000;

  private final Parts parts;
  private final Loop loop;
  private final BillingClock clock;
  private final Journal journal;
  private final MachineProvider provider;
  private final Peers peers;
  private final PeerCalls calls;
  private final Map<String, CloudMachine> machines = new LinkedHashMap<>();
  private final Map<RunId, CloudMachine> awaited = new HashMap<>();

  /** Those for which "down" has run, while they are still on the roster. */
  private final Set<String> released = new HashSet<>();

  private boolean updatingRoster;

  CloudMachines(Parts parts, Notes notes, MachineProvider provider, Peers peers, PeerCalls calls) {
    this.parts = parts;
    this.loop = parts.loop();
    this.clock = parts.clock();
    this.journal = parts.journal();
    this.provider = provider;
    this.peers = peers;
    this.calls = calls;
    notes.under(TOPIC).forEach(saved -> machines.put(saved.name(), new CloudMachine(saved)));
  }

  /** Returns, for each tenant, the work promised to each slot of its machines that are starting. */
  Map<String, List<Long>> starting(String tier, String type) {
    Map<String, List<Long>> backlogs = new HashMap<>();
    machines.values().stream()
        .filter(machine -> machine.isStarting(tier, type, clock.now()))
        .forEach(
            machine ->
                LongStream.of(machine.backlogs)
                    .forEach(
                        backlogs.computeIfAbsent(
                                machine.lease.tenant(), unused -> new ArrayList<>())
                            ::add));
    return backlogs;
  }

  @Override
  public void take(PeerMessage.Offer offer, Purchase purchase, CloudOffer.Choice choice) {
    int slots = purchase.type().slots();
    CloudMachine machine =
        machines.values().stream()
            .filter(
                each ->
                    each.isStarting(purchase.tier().name(), purchase.type().name(), clock.now())
                        && each.lease.tenant().equals(offer.assignment().tenant())
                        && each.backlogs.length == slots)
            .skip(choice.slot() / slots)
            .findFirst()
            .orElseGet(() -> start(purchase));
    CloudMachine.Promised job =
        new CloudMachine.Promised(
            offer.assignment().spec(), choice.slot() % slots, choice.quote().run());
    machine.promised.put(offer.run(), job);
    job.slots().forEach(slot -> machine.backlogs[slot] += job.workMicros());
    awaited.put(offer.run(), machine);
  }

  @Override
  public void forget(RunId run) {
    CloudMachine machine = awaited.remove(run);
    if (machine != null) {
      CloudMachine.Promised job = requireNonNull(machine.promised.remove(run));
      job.slots().forEach(slot -> machine.backlogs[slot] -= job.workMicros());
    }
  }

  @Override
  public Set<RunId> runs() {
    return awaited.keySet();
  }

  @Override
  public Optional<String> describe(RunId run) {
    return Optional.ofNullable(awaited.get(run))
        .map(machine -> "waiting for the cloud machine " + machine.name + " to start");
  }

  @Override
  public void sessionStarted(String home) {
    awaited.keySet().stream()
        .filter(run -> run.home().equals(home))
        .forEach(
            run -> parts.report(new PeerMessage.Progress(run, JobState.QUEUED, null, null, 0)));
  }

  @Override
  public List<Spend.Machine> machines() {
    return machines.values().stream().map(machine -> machine.describe(clock)).toList();
  }

  /** Returns up to so many of the tenant's machines that can take their part of a gang, or will. */
  List<CloudMachine> suiting(Purchase purchase, JobSpec gang, int workersEach, int limit) {
    Rental wanted = purchase.rental();
    return machines.values().stream()
        .filter(machine -> machine.lease.tenant().equals(wanted.tenant()))
        .filter(
            machine ->
                machine.isStarting(wanted.tier(), wanted.type(), clock.now())
                    || (machine.phase == CloudMachine.Phase.RUNNING
                        && peers
                            .named(machine.name)
                            .filter(
                                node -> node.isUp() && node.profile().roomFor(gang) >= workersEach)
                            .isPresent()))
        .limit(limit)
        .toList();
  }

  void keepFor(JobSpec gang, CloudMachine machine) {
    machine.gang = gang;
    keep(machine.name);
  }

  void keep(String name) {
    CloudMachine machine = machines.get(name);
    if (machine != null) {
      machine.keptUntilMicros = loop.nowMicros() + KEEP_MICROS;
    }
  }

  /** Call it a few times a second. */
  void tick() {
    for (CloudMachine machine : List.copyOf(machines.values())) {
      Optional<Peer> node = peers.named(machine.name).filter(Peer::isUp);
      if (machine.phase == CloudMachine.Phase.STOPPING) {
        runDown(machine);
      } else if (!clock.now().isBefore(machine.lease.until())) {
        if (machine.phase == CloudMachine.Phase.STARTING
            && !provider.members().containsKey(machine.name)) {
          fail(machine, "a machine did not join before its lease ran out");
        }
        stop(machine);
      } else if (node.isPresent()) {
        manage(machine, node.get());
      } else if (!provider.members().containsKey(machine.name)
          && clock.now().isAfter(machine.joinBy)) {
        fail(
            machine,
            "a machine did not join within "
                + Durations.format(machine.purchase.tier().joinWithin()));
      }
    }
    updateRoster();
  }

  /** Runs "down" for a machine that another coordinator rented, unless it is known here. */
  void release(CloudMachine.Saved found) {
    if (!machines.containsKey(found.name())) {
      LOG.info("The journal lacks the cloud machine {}, so it is released", found.name());
      CloudMachine machine = new CloudMachine(found.abandonedAt(clock.now()));
      machines.put(machine.name, machine);
      save(machine, () -> {});
    }
  }

  /** The roster can be ahead of the journal after a restore, or a takeover from another site. */
  private void releaseStray(String name, Rental rental) {
    for (CloudConfig.Tier tier : parts.config().tiers()) {
      if (tier.name().equals(rental.tier()) && tier.nomad() == null) {
        CloudConfig.Type type =
            tier.machines().stream()
                .filter(each -> each.name().equals(rental.type()))
                .findAny()
                .orElse(tier.machines().get(0));
        Budgets.Lease none =
            parts.budgets().open(tier.name(), rental.tenant(), type.price(), Duration.ZERO);
        release(
            new CloudMachine.Saved(
                name, new Purchase(tier, type, rental), clock.now(), none, true));
        return;
      }
    }
    LOG.error(
        "The cloud machine {} may still be running, as the config has no tier {}; delete it",
        name,
        rental.tier());
    released.add(name);
  }

  CloudMachine start(Purchase purchase) {
    CloudConfig.Tier tier = purchase.tier();
    String name = tier.name() + "-" + HexFormat.of().toHexDigits(parts.random().nextInt());
    CloudMachine machine =
        new CloudMachine(
            new CloudMachine.Saved(
                name,
                purchase,
                clock.now().plus(tier.joinWithin()),
                purchase.openLease(parts.budgets()),
                false));
    machines.put(name, machine);
    machine.busy = true;
    LOG.info(
        "Starting the cloud machine {} ({}) for {}",
        name,
        purchase.type().name(),
        machine.lease.tenant());
    save(
        machine,
        () ->
            provider.up(
                machine.in(tier),
                machine.terms(clock),
                occupy(
                    machine,
                    up -> {},
                    refusal -> fail(machine, "up failed: " + refusal.getMessage()))));
    return machine;
  }

  private void manage(CloudMachine machine, Peer node) {
    NodeLoad load = node.entry().load();
    if (machine.phase == CloudMachine.Phase.STARTING) {
      machine.phase = CloudMachine.Phase.RUNNING;
      machine.joinedMicros = loop.nowMicros();
      machine.activeMicros = loop.nowMicros();
      // Unless the tier is paused, its job would start one unsuitable machine after another.
      mismatch(machine, node.profile())
          .ifPresentOrElse(
              why -> breaker(machine).failed("its machine " + machine.name + " " + why),
              breaker(machine)::worked);
    }
    if (!machine.promised.isEmpty()
        || loop.nowMicros() < machine.keptUntilMicros
        || load.attempts() > 0
        || !load.lastOffers().equals(machine.offersSeen)) {
      machine.offersSeen = load.lastOffers();
      machine.activeMicros = loop.nowMicros();
    }
    if (loop.nowMicros() - machine.activeMicros >= machine.breakEvenMicros()
        || load.intake() == NodeLoad.Intake.DRAINING) {
      machine.phase = CloudMachine.Phase.DRAINING;
    }
    // One that only holds results for a home that is out of reach is not worth another lease.
    if (machine.phase == CloudMachine.Phase.RUNNING || load.attempts() > 0) {
      renew(machine);
    }
    if (!machine.busy && !machine.promised.isEmpty()) {
      introduce(machine);
    } else if (!machine.busy && machine.phase == CloudMachine.Phase.DRAINING) {
      calls.ask(
          machine.name,
          new Queries.Drain(),
          occupy(
              machine,
              status -> {
                if (status.done()) {
                  stop(machine);
                }
              },
              refusal -> {}));
    }
  }

  /** Says why the node that has joined cannot do what its machine was rented for, if so. */
  private static Optional<String> mismatch(CloudMachine machine, NodeProfile node) {
    boolean lacksSlots = machine.gang != null && node.slots() < machine.purchase.type().slots();
    return Stream.concat(
            machine.promised.values().stream().map(CloudMachine.Promised::spec),
            Stream.ofNullable(machine.gang))
        .flatMap(job -> node.objection(job).stream())
        .findFirst()
        .or(() -> lacksSlots ? Optional.of("has fewer slots than its type") : Optional.empty());
  }

  /**
   * Hands jobs back once their homes know the machine. Any sooner, and they would ask for another.
   */
  private void introduce(CloudMachine machine) {
    boolean overdue = loop.nowMicros() - machine.joinedMicros > MEETING_MICROS;
    List<String> homes = machine.promised.keySet().stream().map(RunId::home).distinct().toList();
    Reply<Boolean> answered =
        this.<Boolean>occupy(machine, all -> {}, refusal -> {}).afterAll(homes.size(), true);
    for (String home : homes) {
      Consumer<Boolean> next =
          reaches -> {
            if (overdue || reaches) {
              handBack(machine, home::equals);
            }
            answered.ok(true);
          };
      calls.ask(
          home, new Queries.Reaches(machine.name), Reply.of(next, silent -> next.accept(false)));
    }
  }

  private void renew(CloudMachine machine) {
    Budgets.Lease longer =
        parts.budgets().renew(machine.lease, parts.latest(machine.purchase.tier()).lease());
    if (!longer.equals(machine.lease)) {
      machine.lease = longer;
      save(machine, () -> machine.durableUntil = longer.until());
    }
  }

  /** Has the roster tell machines what is durably paid, and list none that the journal lacks. */
  private void updateRoster() {
    Map<String, Rental> members = provider.members();
    released.retainAll(members.keySet());
    members.forEach(
        (name, rental) -> {
          if (!machines.containsKey(name) && !released.contains(name)) {
            releaseStray(name, rental);
          }
        });
    List<String> stale =
        members.keySet().stream()
            .filter(name -> !machines.containsKey(name) || machines.get(name).isUntold())
            .toList();
    if (updatingRoster || stale.isEmpty()) {
      return;
    }
    updatingRoster = true;
    Reply<Boolean> updated =
        Reply.<Boolean>of(all -> updatingRoster = false, refusal -> updatingRoster = false)
            .afterAll(stale.size(), true);
    for (String name : stale) {
      CloudMachine machine = machines.get(name);
      if (machine == null) {
        provider.revoke(name, updated);
      } else {
        Instant until = machine.durableUntil;
        provider.extend(
            name,
            machine.terms(clock),
            updated.mapping(
                told -> {
                  machine.toldUntil = until;
                  return true;
                }));
      }
    }
  }

  private void fail(CloudMachine machine, String why) {
    if (machine.phase == CloudMachine.Phase.STARTING) {
      breaker(machine).failed(why);
      stop(machine);
    }
  }

  private void stop(CloudMachine machine) {
    if (machine.phase != CloudMachine.Phase.STOPPING) {
      machine.phase = CloudMachine.Phase.STOPPING;
      save(machine, () -> {});
      handBack(machine, home -> true);
    }
  }

  private void runDown(CloudMachine machine) {
    if (!machine.busy && loop.nowMicros() >= machine.nextTryMicros) {
      provider.down(
          machine.in(parts.latest(machine.purchase.tier())),
          occupy(
              machine,
              down -> released(machine),
              refusal -> downFailed(machine, refusal.getMessage())));
    }
  }

  private void released(CloudMachine machine) {
    LOG.info("Released the cloud machine {}", machine.name);
    machines.remove(machine.name);
    released.add(machine.name);
    journal.erase(TOPIC, machine.name);
    parts.budgets().refund(machine.lease);
  }

  private void downFailed(CloudMachine machine, String why) {
    if (machine.nextTryMicros == 0) {
      LOG.error(
          "The cloud machine {} may still be running; down is tried until it works: {}",
          machine.name,
          why);
    }
    machine.nextTryMicros = loop.nowMicros() + RETRY_MICROS;
    breaker(machine).failed("down failed: " + why);
  }

  private void handBack(CloudMachine machine, Predicate<String> homes) {
    List<RunId> runs =
        machine.promised.keySet().stream().filter(run -> homes.test(run.home())).toList();
    runs.forEach(this::forget);
    runs.forEach(parts::handBack);
  }

  /** Keeps other commands and questions from a machine until the result has been answered. */
  private <T> Reply<T> occupy(
      CloudMachine machine, Consumer<T> onAnswer, Consumer<EdgewiseException> onRefusal) {
    machine.busy = true;
    return Reply.of(
        onAnswer.andThen(answer -> machine.busy = false),
        onRefusal.andThen(refusal -> machine.busy = false));
  }

  private void save(CloudMachine machine, Runnable durable) {
    journal.put(TOPIC, machine.name, machine.saved(), durable);
  }

  private CircuitBreaker breaker(CloudMachine machine) {
    return parts.breakers().apply(machine.lease.tier());
  }
}
