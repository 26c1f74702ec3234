package dev.edgewise.coordinator.cloud;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.coordinator.command.OperatorCommand;
import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.transport.trust.Crypto;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts nodes with the operator's commands, keeps their leases paid, and releases them. */
final class CloudMachines implements Backend {
  private static final Logger LOG = LoggerFactory.getLogger(CloudMachines.class);
  static final Topic<CloudMachine.Saved> TOPIC = new Topic<>("machine", CloudMachine.Saved.class);
  private static final long RETRY_MICROS = 5_000_000;

  /** How long a home gets to meet a new machine before its jobs go back all the same. */
  private static final long MEETING_MICROS = 10_000_000;

  private final Parts parts;
  private final Loop loop;
  private final BillingClock clock;
  private final Journal journal;
  private final MachineRoster roster;
  private final Path directory;
  private final Map<String, CloudMachine> machines = new LinkedHashMap<>();
  private final Map<RunId, CloudMachine> awaited = new HashMap<>();
  private boolean mendingRoster;

  CloudMachines(Parts parts, Notes notes, MachineRoster roster, Path directory) {
    this.parts = parts;
    this.loop = parts.loop();
    this.clock = parts.clock();
    this.journal = parts.journal();
    this.roster = roster;
    this.directory = directory;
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
    machine.promised.put(
        offer.run(),
        new CloudMachine.Promised(
            offer.assignment().spec(), choice.slot() % slots, choice.quote().run()));
    machine.backlogs[choice.slot() % slots] += choice.quote().run();
    awaited.put(offer.run(), machine);
  }

  @Override
  public void forget(RunId run) {
    CloudMachine machine = awaited.remove(run);
    if (machine != null) {
      CloudMachine.Promised job = requireNonNull(machine.promised.remove(run));
      machine.backlogs[job.slot()] -= job.workMicros();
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
        .forEach(run -> parts.tell(new PeerMessage.Progress(run, JobState.QUEUED, null, null, 0)));
  }

  @Override
  public List<Spend.Machine> machines() {
    return machines.values().stream().map(machine -> machine.describe(clock)).toList();
  }

  @Override
  public void tick() {
    for (CloudMachine machine : List.copyOf(machines.values())) {
      Optional<Peer> node = parts.peers().named(machine.name).filter(Peer::isUp);
      if (machine.phase == CloudMachine.Phase.STOPPING) {
        runDown(machine);
      } else if (!clock.now().isBefore(machine.lease.until())) {
        if (machine.phase == CloudMachine.Phase.STARTING
            && !roster.enlisted().contains(machine.name)) {
          fail(machine, "a machine did not join before its lease ran out");
        }
        stop(machine);
      } else if (node.isPresent()) {
        attend(machine, node.get());
      } else if (!roster.enlisted().contains(machine.name) && clock.now().isAfter(machine.joinBy)) {
        fail(
            machine,
            "a machine did not join within "
                + Durations.format(machine.purchase.tier().joinWithin()));
      }
    }
    mendRoster();
  }

  private CloudMachine start(Purchase purchase) {
    CloudConfig.Tier tier = purchase.tier();
    String name = tier.name() + "-" + Crypto.newSecret().substring(0, 8);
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
    save(machine)
        .compose(durable -> roster.invite(name, machine.terms(clock), tier.joinWithin()))
        .compose(invitation -> run(tier.up(), machine, Map.of("EDGEWISE_INVITATION", invitation)))
        .andThen(over -> machine.busy = false)
        .onFailure(failure -> fail(machine, "up failed: " + failure.getMessage()));
    return machine;
  }

  private void attend(CloudMachine machine, Peer node) {
    NodeLoad load = node.entry().load();
    if (machine.phase == CloudMachine.Phase.STARTING) {
      machine.phase = CloudMachine.Phase.RUNNING;
      machine.joinedMicros = loop.nowMicros();
      machine.activeMicros = loop.nowMicros();
      // Otherwise such a job would go on starting machines that it cannot use.
      machine.promised.values().stream()
          .flatMap(job -> node.profile().objection(job.spec()).stream())
          .findFirst()
          .ifPresentOrElse(
              why -> breaker(machine).failed("its machine " + machine.name + " " + why),
              breaker(machine)::worked);
    }
    if (!machine.promised.isEmpty()
        || load.queued() + load.running() + load.paused() > 0
        || !load.lastOffers().equals(machine.offersSeen)) {
      machine.offersSeen = load.lastOffers();
      machine.activeMicros = loop.nowMicros();
    }
    if (loop.nowMicros() - machine.activeMicros >= machine.breakEvenMicros()
        || load.intake() == NodeLoad.Intake.DRAINING) {
      machine.phase = CloudMachine.Phase.DRAINING;
    }
    // One that only holds results for a home that is out of reach is not worth another lease.
    if (machine.phase == CloudMachine.Phase.RUNNING
        || load.queued() + load.running() + load.paused() > 0) {
      renew(machine);
    }
    if (!machine.busy && !machine.promised.isEmpty()) {
      occupy(machine, introduce(machine));
    } else if (!machine.busy && machine.phase == CloudMachine.Phase.DRAINING) {
      occupy(
          machine,
          parts
              .calls()
              .ask(machine.name, new Queries.Drain())
              .onSuccess(
                  status -> {
                    if (status.done()) {
                      stop(machine);
                    }
                  }));
    }
  }

  /** A job that came back before its home knew the machine would ask for another. */
  private Future<?> introduce(CloudMachine machine) {
    boolean overdue = loop.nowMicros() - machine.joinedMicros > MEETING_MICROS;
    return parts
        .calls()
        .askEach(
            machine.promised.keySet().stream().map(RunId::home).distinct().toList(),
            home -> new Queries.Reaches(machine.name))
        .onSuccess(
            answers ->
                answers.forEach(
                    (home, reaches) -> {
                      if (overdue || (reaches.succeeded() && reaches.result())) {
                        handBack(machine, home::equals);
                      }
                    }));
  }

  private void renew(CloudMachine machine) {
    Budgets.Lease longer =
        parts.budgets().renew(machine.lease, parts.latest(machine.purchase.tier()).lease());
    if (!longer.equals(machine.lease)) {
      machine.lease = longer;
      save(machine).onSuccess(durable -> machine.durableUntil = longer.until());
    }
  }

  /** The roster tells machines what is durably paid, and lists none that the journal lacks. */
  private void mendRoster() {
    if (mendingRoster) {
      return;
    }
    List<Future<?>> changes = new ArrayList<>();
    roster
        .enlisted()
        .forEach(
            name -> {
              CloudMachine machine = machines.get(name);
              if (machine == null) {
                changes.add(roster.dismiss(name));
              } else if (!machine.durableUntil.equals(machine.toldUntil)) {
                Instant until = machine.durableUntil;
                changes.add(
                    roster
                        .extend(name, machine.terms(clock))
                        .onSuccess(told -> machine.toldUntil = until));
              }
            });
    mendingRoster = true;
    Future.join(changes).onComplete(over -> mendingRoster = false);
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
      save(machine);
      handBack(machine, home -> true);
    }
  }

  private void runDown(CloudMachine machine) {
    if (machine.busy || loop.nowMicros() < machine.nextTryMicros) {
      return;
    }
    occupy(
        machine,
        run(parts.latest(machine.purchase.tier()).down(), machine, Map.of())
            .onComplete(
                stopped -> {
                  LOG.info("Released the cloud machine {}", machine.name);
                  machines.remove(machine.name);
                  journal.erase(TOPIC, machine.name);
                  parts.budgets().refund(machine.lease);
                },
                failure -> {
                  if (failure instanceof InterruptedException) {
                    return; // The coordinator is stopping, and tries again when it starts.
                  }
                  if (machine.nextTryMicros == 0) {
                    LOG.error(
                        "The cloud machine {} may still be running; down is tried until it works: {}",
                        machine.name,
                        failure.getMessage());
                  }
                  machine.nextTryMicros = loop.nowMicros() + RETRY_MICROS;
                  breaker(machine).failed("down failed: " + failure.getMessage());
                }));
  }

  private void handBack(CloudMachine machine, Predicate<String> homes) {
    List<RunId> runs =
        machine.promised.keySet().stream().filter(run -> homes.test(run.home())).toList();
    runs.forEach(this::forget);
    runs.forEach(parts::handBack);
  }

  private Future<?> run(List<String> command, CloudMachine machine, Map<String, String> more) {
    Map<String, String> variables = new HashMap<>(machine.variables(directory));
    variables.putAll(more);
    return parts
        .workers()
        .executeBlocking(
            () -> {
              OperatorCommand.run(command, variables, machine.purchase.tier().joinWithin());
              return true;
            },
            false);
  }

  private static void occupy(CloudMachine machine, Future<?> step) {
    machine.busy = true;
    step.onComplete(over -> machine.busy = false);
  }

  private Future<Void> save(CloudMachine machine) {
    return Future.future(
        durable -> journal.put(TOPIC, machine.name, machine.saved(), durable::complete));
  }

  private CircuitBreaker breaker(CloudMachine machine) {
    return parts.breakers().apply(machine.lease.tier());
  }
}
