package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.cloud.CloudBroker;
import dev.edgewise.node.core.cloud.CloudConfig;
import dev.edgewise.node.core.cloud.MachineProvider;
import dev.edgewise.node.core.cloud.Uptime;
import dev.edgewise.node.core.duty.CoordinatorRole;
import dev.edgewise.node.core.gang.GangController;
import dev.edgewise.node.core.port.Duties;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.node.MachineLease;
import dev.edgewise.node.model.node.Protocol;
import dev.edgewise.node.model.node.Rental;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * A cloud that outlives its coordinator's process: one tier of machines that run nodes, and one of
 * tasks.
 */
public final class SimCloud {
  /** For an hour, so that a second costs 0.001. */
  private static final BigDecimal PRICE = new BigDecimal("3.6");

  private static final Duration STARTUP = Duration.ofSeconds(2);

  private static final class Rented {
    long sinceMicros;
    long paidUntilMicros;
    long stoppedMicros = Long.MAX_VALUE;
    SimNode node;
  }

  public double failureRate;
  public Protocol protocol = Protocol.CURRENT;
  public BigDecimal budget = BigDecimal.valueOf(1_000);
  Duration lease = Duration.ofSeconds(20);
  final Set<String> revoked = new HashSet<>();
  public final Set<String> standbys = new HashSet<>();
  final SimScheduler scheduler;
  private final SimFleet fleet;
  private final Map<String, Rented> rented = new LinkedHashMap<>();
  private final Map<String, Rental> members = new TreeMap<>();
  private final Map<String, CoordinatorRole> roles = new HashMap<>();

  SimCloud(SimFleet fleet) {
    this.fleet = fleet;
    this.scheduler = new SimScheduler(fleet);
  }

  public int machinesStarted() {
    return rented.size();
  }

  /** Stops the first machine, and tells nobody. */
  public void crashAMachine() {
    rented.values().iterator().next().node.crash();
  }

  /** Tells every node at once of a new coordinator. */
  public void appoint(String coordinator) {
    fleet.nodes().forEach(node -> tell(node, coordinator));
  }

  /** Returns what the machines have cost their provider so far. */
  public double used() {
    long now = fleet.time.now();
    return rented.values().stream()
            .mapToLong(
                machine ->
                    Math.min(now, Math.min(machine.stoppedMicros, machine.paidUntilMicros))
                        - machine.sinceMicros)
            .sum()
        / 1e9;
  }

  boolean isEmpty() {
    return members.isEmpty()
        && scheduler.isEmpty()
        && rented.values().stream().allMatch(machine -> machine.stoppedMicros < Long.MAX_VALUE);
  }

  /** Returns what the node's latest process does for the fleet. */
  Duties duties(SimNode node) {
    return node.settings.cloudTiers ? roles.get(node.name) : node.settings.duties;
  }

  /** Tells a node who the coordinator is, as a roster does. */
  void tell(SimNode node, String coordinator) {
    node.settings.coordinator = coordinator;
    if (node.isUp() && node.settings.cloudTiers) {
      node.loop.later(roles.get(node.name)::review);
    }
  }

  CloudBroker.Tiers tiers(SimNode coordinator, Journal journal, Notes notes) {
    CoordinatorRole role =
        new CoordinatorRole(
            new CoordinatorRole.Parts(
                coordinator.loop,
                journal,
                coordinator.peers,
                coordinator.calls,
                new Roster(coordinator)),
            CloudBroker.TOPICS,
            Set.of(GangController.TOPIC_NAME),
            notes);
    roles.put(coordinator.name, role);
    List<CloudConfig.Type> types =
        List.of(
            new CloudConfig.Type("box", PRICE, STARTUP, 1, 1.0, new ByteSize(1_000), null, null));

    CloudConfig config =
        new CloudConfig(
            Duration.ofSeconds(100),
            budget,
            Map.of(),
            List.of(
                new CloudConfig.Tier(
                    "machines", 2, types, null, lease, lease, List.of("up"), List.of("down"), null),
                new CloudConfig.Tier(
                    "tasks",
                    2,
                    types,
                    null,
                    lease,
                    lease,
                    null,
                    null,
                    new CloudConfig.Nomad("http://127.0.0.1:1", null, null, null))));
    return new CloudBroker.Tiers(
        config,
        new Provider(coordinator),
        loop -> scheduler.driverFor(coordinator.name, loop),
        // Each machine has been up for a different time.
        new Uptime(
            coordinator.name, fleet.time.now() / 1_000 + coordinator.name.length() * 3_600_000L),
        fleet.random,
        role);
  }

  private void boot(MachineProvider.Machine ordered, MachineLease lease, SimNode coordinator) {
    Rented machine = rented.get(ordered.name());
    if (machine.stoppedMicros == Long.MAX_VALUE) {
      SimNode node = fleet.add(ordered.name());
      node.settings.coordinator = coordinator.settings.coordinator;
      node.settings.rental = lease.rental();
      node.settings.protocol = protocol;
      node.settings.labels = lease.rental().labels();
      machine.node = node;
      members.put(node.name, lease.rental());
      node.start();
      stopWhenUnpaid(machine);
    }
  }

  private void stopWhenUnpaid(Rented machine) {
    long left = machine.paidUntilMicros - fleet.time.now();
    if (left > 0) {
      fleet.time.after(left, () -> stopWhenUnpaid(machine));
    } else {
      machine.node.crash();
    }
  }

  /** A takeover reaches every node at once but the old coordinator, which a test must tell. */
  private final class Roster implements CoordinatorRole.Directory {
    private final SimNode node;

    Roster(SimNode node) {
      this.node = node;
    }

    @Override
    public String coordinator() {
      return node.settings.coordinator;
    }

    @Override
    public List<String> standbys() {
      return standbys.stream().filter(other -> !other.equals(coordinator())).sorted().toList();
    }

    @Override
    public void learn(Notes notes) {}

    @Override
    public void takeOver(Notes notes, Reply<Boolean> durable) {
      String former = coordinator();
      standbys.add(former);
      fleet.nodes().stream()
          .filter(other -> !other.name.equals(former))
          .forEach(other -> tell(other, node.name));
      durable.ok(true);
    }
  }

  private final class Provider implements MachineProvider {
    private final SimNode coordinator;
    private final SimLoop process;

    Provider(SimNode coordinator) {
      this.coordinator = coordinator;
      this.process = coordinator.loop;
    }

    @Override
    public void up(Machine ordered, MachineLease lease, Reply<Boolean> done) {
      Rented machine = new Rented();
      machine.sinceMicros = fleet.time.now();

      machine.paidUntilMicros = machine.sinceMicros + Durations.toMicros(lease.left());
      assertThat(rented.put(ordered.name(), machine)).as("a machine was started twice").isNull();
      // A command that fails may have started the machine all the same.
      fleet.time.after(
          fleet.random.nextLong(2 * Durations.toMicros(STARTUP)),
          () -> boot(ordered, lease, coordinator));
      answer(done, () -> {});
    }

    @Override
    public void down(Machine ordered, Reply<Boolean> done) {
      answer(done, () -> Optional.ofNullable(rented.get(ordered.name())).ifPresent(this::stop));
    }

    @Override
    public void extend(String name, MachineLease lease, Reply<Boolean> done) {

      long until = fleet.time.now() + Durations.toMicros(lease.left());
      answer(
          done,
          () ->
              Optional.of(rented.get(name))
                  .filter(machine -> machine.paidUntilMicros > fleet.time.now())
                  .ifPresent(machine -> machine.paidUntilMicros = until));
    }

    @Override
    public void revoke(String name, Reply<Boolean> done) {
      answer(
          done,
          () -> {
            members.remove(name);
            revoked.add(name);
            fleet
                .nodes()
                .forEach(node -> node.loop.later(() -> node.core.expel(revoked::contains)));
          });
    }

    @Override
    public Map<String, Rental> members() {
      return members;
    }

    private void stop(Rented machine) {

      machine.stoppedMicros = Math.min(machine.stoppedMicros, fleet.time.now());
      Optional.ofNullable(machine.node).ifPresent(SimNode::crash);
    }

    private void answer(Reply<Boolean> done, Runnable effect) {
      process.after(
          fleet.random.nextLong(200_000),
          () -> {
            if (fleet.random.nextDouble() < failureRate) {
              done.refuse(new EdgewiseException(502, "the provider failed"));
            } else {
              effect.run();
              process.after(1_000, () -> done.ok(true));
            }
          });
    }
  }
}
