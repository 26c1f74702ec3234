package dev.edgewise.coordinator.cloud;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.ondisc.Declines;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.config.CloudConfig;
import dev.edgewise.node.protocol.Broker;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.Notes;
import dev.edgewise.node.protocol.Order;
import dev.edgewise.node.protocol.PeerMessage;
import dev.edgewise.node.protocol.Rental;
import dev.edgewise.node.protocol.RunId;
import dev.edgewise.node.protocol.Tender;
import dev.edgewise.node.service.Services;
import io.vertx.core.Context;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Publishes a tender for each machine type, and hands the jobs that answer one to its back end. */
public final class Cloud implements Broker {
  private static final long TICK_MICROS = 100_000;
  private static final long CLOCK_SAVE_MICROS = 10_000_000;
  private static final int BLOCKING_CALLS = 32;
  private static final double MICROS_PER_HOUR = 3.6e9;

  /** A machine type as it is offered, whoever will rent it. */
  private record Listing(CloudConfig.Tier tier, CloudConfig.Type type, NodeProfile machine) {}

  private final CloudConfig config;
  private final Backend.Parts parts;
  private final Budgets budgets;
  private final Machines machines;
  private final NomadJobs nomad;
  private final List<Backend> backends;
  private final Map<String, Listing> listings = new LinkedHashMap<>();
  private final Map<String, Breaker> breakers = new HashMap<>();

  /** Takes up the machines in the journal. The directory is for the operator's commands. */
  public Cloud(
      CloudConfig config,
      Services services,
      Notes notes,
      Context context,
      Enlister enlister,
      Path directory) {
    this.config = config;
    BillingClock clock =
        new BillingClock(
            services.loop(),
            services.notebook(),
            notes,
            Uptime.read(),
            origin(notes, services.loop().wallTime()));
    this.budgets = new Budgets(config, services.notebook(), notes, clock);
    this.parts =
        new Backend.Parts(
            services,
            config,
            clock,
            budgets,
            tier -> breakers.computeIfAbsent(tier, name -> new Breaker(name, services.loop())),
            context
                .owner()
                .createSharedWorkerExecutor("edgewise-cloud", BLOCKING_CALLS, 2, TimeUnit.DAYS));
    this.machines = new Machines(parts, notes, enlister, directory);
    this.nomad = new NomadJobs(parts, notes);
    this.backends = List.of(machines, nomad);
    for (CloudConfig.Tier tier : config.tiers()) {
      for (CloudConfig.Type type : tier.machines()) {
        NodeProfile machine = imagine(tier, type, services.core().profile());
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
            notes.under(Machines.TOPIC, Machine.Saved.class).stream()
                .map(machine -> machine.purchase().resume(machine.lease(), wall)),
            notes.under(NomadJobs.TOPIC, NomadRun.Saved.class).stream()
                .map(run -> run.purchase().resume(run.lease(), wall)))
        .max(Comparator.naturalOrder())
        .orElse(wall);
  }

  @Override
  public List<Tender> tenders() {
    List<Spend.Machine> rented = rented();
    return listings.values().stream().map(listing -> tender(listing, rented)).toList();
  }

  @Override
  public void consider(PeerMessage.Offer offer) {
    if (describe(offer.run()).isPresent()) {
      return;
    }
    Order order = offer.order();
    Listing listing = listings.get(offer.tender());
    Tender tender = listing == null ? null : tender(listing, rented());
    if (listing == null
        || tender == null
        || tender.objection(order.tenant(), order.spec()).isPresent()) {
      parts.handBack(offer.run());
      return;
    }
    Tender.Choice choice =
        tender.cheapest(order.tenant(), order.spec().weight(), offer.expectedMicros());
    if (offer.rival() != null
        && Declines.clearlyWorse(choice.quote().cost(), offer.rival().cost())) {
      parts.handBack(offer.run());
    } else {
      (tender.queues() ? machines : nomad)
          .take(
              offer,
              new Backend.Purchase(
                  listing.tier(),
                  listing.type(),
                  requireNonNull(listing.machine().rental()).forTenant(order.tenant())),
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

  private Tender tender(Listing listing, List<Spend.Machine> rented) {
    CloudConfig.Tier tier = listing.tier();
    CloudConfig.Type type = listing.type();
    Breaker breaker = parts.breakers().apply(tier.name());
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
    return new Tender(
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
        NodeProfile.PROTOCOL);
  }
}
