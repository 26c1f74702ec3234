package dev.edgewise.node.core.cloud;

import dev.edgewise.algorithms.ondisc.Declines;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.duty.DutyPeriod;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.RunId;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * For one period of duty, publishes an offer for each machine type, and hands the jobs that choose
 * one to its back end.
 */
final class ActingBroker {
  private static final long TICK_MICROS = 100_000;
  private static final long CLOCK_SAVE_MICROS = 10_000_000;

  private final CloudConfig config;
  private final DutyPeriod period;
  private final Backend.Parts parts;
  private final Budgets budgets;
  private final CloudMachines machines;
  private final CloudTasks tasks;
  private final List<Backend> backends;
  private final Map<String, Listing> listings;
  private final GangRentals gangs;
  private final Map<String, CircuitBreaker> breakers = new HashMap<>();

  /** Takes up the machines and tasks in the journal, and begins to look after them. */
  ActingBroker(
      CloudBroker.Tiers tiers,
      CloudBroker.Parts node,
      DutyPeriod period,
      Uptime uptime,
      Notes notes) {
    this.period = period;
    this.config = tiers.config();
    Loop loop = period.loop();
    BillingClock clock =
        new BillingClock(loop, period.journal(), notes, uptime, origin(notes, loop.wallTime()));
    this.budgets = new Budgets(config, period.journal(), notes, clock);
    this.parts =
        new Backend.Parts(
            loop,
            period.journal(),
            node.sender(),
            node.ownEntry(),
            config,
            clock,
            budgets,
            tier -> breakers.computeIfAbsent(tier, name -> new CircuitBreaker(name, loop)),
            tiers.random());
    this.machines = new CloudMachines(parts, notes, tiers.machines(), node.peers(), node.calls());
    this.tasks = new CloudTasks(parts, notes, tiers.tasks().apply(loop));
    this.backends = List.of(machines, tasks);
    this.listings = Listing.all(config, node.peers().self());
    this.gangs =
        new GangRentals(
            parts, machines, listings, tier -> tier.cap() - (int) in(tier, rented()).count());
    loop.later(this::tick);
    saveClock();
  }

  private void tick() {
    parts.loop().after(TICK_MICROS, this::tick);
    machines.tick();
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
            notes.under(CloudTask.TOPIC).stream()
                .map(run -> run.purchase().resume(run.lease(), wall)))
        .max(Comparator.naturalOrder())
        .orElse(wall);
  }

  List<CloudOffer> cloudOffers() {
    List<Spend.Machine> rented = rented();
    return listings.values().stream().map(listing -> cloudOffer(listing, rented)).toList();
  }

  /** Takes a job. Its home repeats the offer in each new session. */
  void consider(PeerMessage.Offer offer) {
    if (describe(offer.run()).isPresent()) {
      return;
    }
    Assignment assignment = offer.assignment();
    Listing listing = listings.get(offer.cloudOffer());
    CloudOffer cloudOffer = listing == null ? null : cloudOffer(listing, rented());
    if (listing == null
        || cloudOffer == null
        || !period.mayAct()
        || cloudOffer.objection(assignment.tenant(), assignment.spec()).isPresent()) {
      parts.handBack(offer.run());
      return;
    }
    CloudOffer.Choice choice =
        cloudOffer.cheapest(
            assignment.tenant(),
            assignment.spec().weight(),
            offer.expectedMicros(),
            assignment.spec().slotsEach());
    if (offer.rival() != null
        && Declines.clearlyWorse(choice.quote().cost(), offer.rival().cost())) {
      parts.handBack(offer.run());
    } else {
      (cloudOffer.queues() ? machines : tasks)
          .take(offer, listing.purchaseFor(assignment.tenant()), choice);
    }
  }

  Map<RunId, String> rentFor(List<Assignment> waiting) {
    return period.mayAct() ? gangs.rentFor(waiting) : Map.of();
  }

  void keep(String node) {
    machines.keep(node);
  }

  void forget(RunId run) {
    backends.forEach(backend -> backend.forget(run));
  }

  Stream<RunId> runs() {
    return backends.stream().flatMap(backend -> backend.runs().stream());
  }

  void sessionStarted(String home) {
    backends.forEach(backend -> backend.sessionStarted(home));
  }

  /** Says what a run is doing, to follow "it is"; empty if it does not hold that run. */
  Optional<String> describe(RunId run) {
    return machines.describe(run).or(() -> tasks.describe(run));
  }

  /** Returns whether the run only waits for a machine, and so has not started. */
  boolean awaitsMachine(RunId run) {
    return machines.runs().contains(run);
  }

  /** Releases what a former coordinator had rented, unless it is looked after here. */
  void release(Leftovers found, Reply<Boolean> durable) {
    // Only the commands and addresses in this node's own config are used on another's word.
    Stream.concat(
            found.machines().stream().map(CloudMachine.Saved::purchase),
            found.tasks().stream().map(CloudTask.Saved::purchase))
        .map(purchase -> parts.latest(purchase.tier()))
        .filter(tier -> !config.tiers().contains(tier))
        .findAny()
        .ifPresent(
            tier -> {
              throw new EdgewiseException(409, "the coordinator has no tier " + tier.name());
            });
    found.machines().forEach(machines::release);
    found.tasks().forEach(tasks::release);
    parts.journal().afterWrites(() -> durable.ok(true));
  }

  /** A null tenant means all. */
  Spend spend(@Nullable String tenant, int days) {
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
            .toList(),
        config.budget());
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
        period.mayAct()
            ? breaker.trouble().map(why -> "is paused, since " + why).orElse(null)
            : "is paused, since the coordinator cannot tell whether its standby has taken over");
  }

  private List<Spend.Machine> rented() {
    return backends.stream().flatMap(backend -> backend.machines().stream()).toList();
  }

  private static Stream<Spend.Machine> in(CloudConfig.Tier tier, List<Spend.Machine> rented) {
    return rented.stream().filter(machine -> machine.tier().equals(tier.name()));
  }
}
