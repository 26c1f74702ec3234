package dev.edgewise.coordinator.cloud;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.ondisc.Declines;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.CloudBroker;
import dev.edgewise.node.core.port.PeerSender;
import dev.edgewise.node.drivers.JobLogs;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Protocol;
import dev.edgewise.node.model.node.Rental;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.server.feature.Feature;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a cloud offer for each machine type, and hands the jobs that answer one to its back
 * end.
 */
public final class Cloud implements CloudBroker {
  private static final long TICK_MICROS = 100_000;
  private static final long CLOCK_SAVE_MICROS = 10_000_000;
  private static final int BLOCKING_CALLS = 32;
  private static final double MICROS_PER_HOUR = 3.6e9;

  /** A machine type as it is offered, whoever will rent it. */
  private record Listing(CloudConfig.Tier tier, CloudConfig.Type type, NodeProfile machine) {}

  private final CloudConfig config;
  private final Backend.Parts parts;
  private final Budgets budgets;
  private final CloudMachines machines;
  private final NomadJobs nomad;
  private final List<Backend> backends;
  private final Map<String, Listing> listings = new LinkedHashMap<>();
  private final Map<String, CircuitBreaker> breakers = new HashMap<>();

  /** Takes up the machines in the journal. The directory is for the operator's commands. */
  public Cloud(
      CloudConfig config,
      Feature.Parts node,
      PeerSender sender,
      Supplier<BoardEntry> ownEntry,
      JobLogs logs,
      MachineRoster roster,
      Path directory) {
    this.config = config;
    Notes notes = node.notes();
    BillingClock clock =
        new BillingClock(
            node.loop(),
            node.journal(),
            notes,
            Uptime.read(),
            origin(notes, node.loop().wallTime()));
    this.budgets = new Budgets(config, node.journal(), notes, clock);
    this.parts =
        new Backend.Parts(
            node.loop(),
            node.journal(),
            node.peers(),
            node.calls(),
            sender,
            ownEntry,
            logs,
            config,
            clock,
            budgets,
            tier -> breakers.computeIfAbsent(tier, name -> new CircuitBreaker(name, node.loop())),
            node.context()
                .owner()
                .createSharedWorkerExecutor("edgewise-cloud", BLOCKING_CALLS, 2, TimeUnit.DAYS));
    this.machines = new CloudMachines(parts, notes, roster, directory);
    this.nomad = new NomadJobs(parts, notes);
    this.backends = List.of(machines, nomad);
    for (CloudConfig.Tier tier : config.tiers()) {
      for (CloudConfig.Type type : tier.machines()) {
        NodeProfile machine = imagine(tier, type, node.peers().self());
        listings.put(machine.name(), new Listing(tier, type, machine));
      }
    }
  }

  public void start() {
    tick();
    saveClock();
  }

  private void tick() {
    parts.loop().after(TICK_MICROS, this::tick);
    backends.forEach(Backend::tick);
  }

  private void saveClock() {
    parts.loop().after(CLOCK_SAVE_MICROS, this::saveClock);
    if (!rented().isEmpty()) {
      parts.clock().save();
    }
  }

  /** A journal with no reading of the billing clock has its leases on the wall clock. */
  private static Instant origin(Notes notes, Instant wall) {
    return Stream.concat(
            notes.under(CloudMachines.TOPIC).stream()
                .map(machine -> machine.purchase().resume(machine.lease(), wall)),
            notes.under(NomadJobs.TOPIC).stream()
                .map(run -> run.purchase().resume(run.lease(), wall)))
        .max(Comparator.naturalOrder())
        .orElse(wall);
  }

  @Override
  public List<CloudOffer> cloudOffers() {
    List<Spend.Machine> rented = rented();
    return listings.values().stream().map(listing -> cloudOffer(listing, rented)).toList();
  }

  @Override
  public void consider(PeerMessage.Offer offer) {
    if (describe(offer.run()).isPresent()) {
      return;
    }
    Assignment assignment = offer.assignment();
    Listing listing = listings.get(offer.cloudOffer());
    CloudOffer cloudOffer = listing == null ? null : cloudOffer(listing, rented());
    if (listing == null
        || cloudOffer == null
        || cloudOffer.objection(assignment.tenant(), assignment.spec()).isPresent()) {
      parts.handBack(offer.run());
      return;
    }
    CloudOffer.Choice choice =
        cloudOffer.cheapest(
            assignment.tenant(), assignment.spec().weight(), offer.expectedMicros());
    if (offer.rival() != null
        && Declines.clearlyWorse(choice.quote().cost(), offer.rival().cost())) {
      parts.handBack(offer.run());
    } else {
      (cloudOffer.queues() ? machines : nomad)
          .take(
              offer,
              new Backend.Purchase(
                  listing.tier(),
                  listing.type(),
                  requireNonNull(listing.machine().rental()).forTenant(assignment.tenant())),
              choice);
    }
  }

  @Override
  public void forget(RunId run) {
    backends.forEach(backend -> backend.forget(run));
  }

  @Override
  public Stream<RunId> runs() {
    return backends.stream().flatMap(backend -> backend.runs().stream());
  }

  @Override
  public void sessionStarted(String home) {
    backends.forEach(backend -> backend.sessionStarted(home));
  }

  @Override
  public Optional<String> describe(RunId run) {
    return machines.describe(run).or(() -> nomad.describe(run));
  }

  /** A null tenant means all. */
  public Spend spend(@Nullable String tenant, int days) {
    Predicate<String> shown = each -> tenant == null || tenant.equals(each);
    List<Spend.Machine> rented = rented();
    return new Spend(
        budgets.charges(days).stream().filter(charge -> shown.test(charge.tenant())).toList(),
        (tenant == null ? budgets.tenants() : Set.of(tenant))
            .stream()
                .map(each -> new Spend.Budget(each, config.budgetOf(each), budgets.left(each)))
                .toList(),
        rented.stream().filter(machine -> shown.test(machine.tenant())).toList(),
        config.tiers().stream()
            .map(
                tier ->
                    new Spend.Tier(
                        tier.name(),
                        (int) in(tier, rented).count(),
                        tier.cap(),
                        tier.machines().stream()
                            .map(
                                type ->
                                    new Spend.Type(
                                        type.name(),
                                        type.price(),
                                        type.slots(),
                                        type.speed(),
                                        type.memory()))
                            .toList(),
                        parts.breakers().apply(tier.name()).trouble().orElse(null)))
            .toList());
  }

  private CloudOffer cloudOffer(Listing listing, List<Spend.Machine> rented) {
    CloudConfig.Tier tier = listing.tier();
    CloudConfig.Type type = listing.type();
    CircuitBreaker breaker = parts.breakers().apply(tier.name());
    int room =
        Math.min(
            tier.cap() - (int) in(tier, rented).count(),
            breaker.allowance(
                (int)
                    in(tier, rented)
                        .filter(machine -> machine.state().equals("starting"))
                        .count()));
    // A machine is worth starting if it can work for at least as long as it takes to start.
    BigDecimal least = Budgets.cost(type.price(), type.startup().multipliedBy(2).plusSeconds(1));
    boolean isNodes = tier.nomad() == null;
    return new CloudOffer(
        listing.machine(),
        Durations.toMicros(type.startup()),
        Durations.toMicros(tier.delay()),
        isNodes,
        isNodes,
        room,
        machines.starting(tier.name(), type.name()),
        budgets.tenants().stream()
            .collect(
                Collectors.toMap(
                    tenant -> tenant, tenant -> budgets.left(tenant).compareTo(least) >= 0)),
        config.budget().compareTo(least) >= 0,
        breaker.trouble().map(why -> "is paused, since " + why).orElse(null));
  }

  private List<Spend.Machine> rented() {
    return backends.stream().flatMap(backend -> backend.machines().stream()).toList();
  }

  private static Stream<Spend.Machine> in(CloudConfig.Tier tier, List<Spend.Machine> rented) {
    return rented.stream().filter(machine -> machine.tier().equals(tier.name()));
  }

  /** A node is taken to have the coordinator's handlers and origins, until one has joined. */
  private NodeProfile imagine(
      CloudConfig.Tier tier, CloudConfig.Type type, NodeProfile coordinator) {
    Map<String, String> labels = new HashMap<>(type.labels());
    labels.put("tier", tier.name());
    labels.put("machine", type.name());
    double surcharge =
        type.price().doubleValue()
            / MICROS_PER_HOUR
            * (double) Durations.toMicros(config.exchangeRate())
            / type.slots();
    return new NodeProfile(
        tier.name() + "/" + type.name(),
        tier.name(),
        "",
        0,
        "",
        0,
        type.slots(),
        List.of(),
        type.speed(),
        Map.copyOf(labels),
        true,
        tier.nomad() == null ? coordinator.handlers() : List.of(),
        type.memory().bytes(),
        0,
        coordinator.origins(),
        new Rental(tier.name(), type.name(), "", surcharge, Map.copyOf(labels)),
        Protocol.CURRENT);
  }
}
