package dev.edgewise.node.home;

import dev.edgewise.algorithms.ondisc.Bid;
import dev.edgewise.algorithms.ondisc.Declines;
import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Dispatcher;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.node.protocol.Cargo;
import dev.edgewise.node.protocol.NodeLoad;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.PeerMessage;
import dev.edgewise.node.protocol.Rental;
import dev.edgewise.node.protocol.RunBasis;
import dev.edgewise.node.protocol.Server;
import dev.edgewise.node.protocol.Sizes;
import dev.edgewise.node.protocol.Tender;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks every node that could run a job for its quotes, and lets the policy choose. */
public final class Placer {
  sealed interface Placement {
    Decision decision();
  }

  /**
   * The rival is absent when the worker may not decline. With a tender, the server is its
   * coordinator.
   */
  record Placed(
      Server server,
      @Nullable Tender tender,
      int slot,
      long work,
      PeerMessage.@Nullable Rival rival,
      Decision decision)
      implements Placement {}

  record Unplaced(String reason, Decision decision) implements Placement {}

  private final String home;
  private final Cargo cargo;
  private final double caution;
  private final SplittableRandom random;
  private final Supplier<List<Server>> servers;
  private final @Nullable String coordinator;
  private Policy policy;
  private Dispatcher dispatcher;

  /** The supplier lists every known node, this one first and always in the same order. */
  public Placer(
      String home,
      @Nullable String coordinator,
      Supplier<List<Server>> servers,
      Cargo cargo,
      double caution,
      Policy policy) {
    this.coordinator = coordinator;
    this.home = home;
    this.cargo = cargo;
    this.caution = caution;
    this.random = new SplittableRandom(home.hashCode());
    this.servers = servers;
    this.policy = policy;
    this.dispatcher = policy.newDispatcher();
  }

  public void use(Policy newPolicy) {
    policy = newPolicy;
    dispatcher = newPolicy.newDispatcher();
  }

  /**
   * Returns the node that runs gangs: a fleet's coordinator, or else the first by name that is up.
   */
  public Optional<Server> marshal() {
    return servers.get().stream()
        .filter(
            server ->
                server.unavailable().isEmpty()
                    && (coordinator == null || coordinator.equals(server.profile().name())))
        .min(Comparator.comparing(server -> server.profile().name()));
  }

  /**
   * Returns the job with its home's site among the labels that it requires, if it must stay there.
   */
  public JobSpec confined(JobSpec job) {
    return job.stay() == JobSpec.Stay.SITE && !job.requires().containsKey("site")
        ? job.toBuilder().require("site", site()).build()
        : job;
  }

  boolean canWithdrawFrom(String marshal) {
    return servers.get().stream()
        .map(Server::profile)
        .anyMatch(node -> node.name().equals(marshal) && node.knowsWithdraw());
  }

  String site() {
    return servers.get().get(0).profile().site();
  }

  boolean canPlace(JobRecord record) {
    JobSpec job = record.placedSpec();
    return job.workers() != null
        ? marshal().isPresent()
        : servers.get().stream()
            .anyMatch(
                server ->
                    objection(server, record.tenant(), job).isEmpty()
                        || server.tenders().stream()
                            .anyMatch(tender -> objection(server, tender, record).isEmpty()));
  }

  /** Returns the forecast for a job on a node, or on this one if that is not quoted. */
  long expectedMicros(JobSpec job, String node) {
    List<Server> known = servers.get();
    Server server =
        known.stream()
            .filter(each -> each.profile().name().equals(node))
            .findFirst()
            .orElse(known.get(0));
    return RunBasis.workMicros(new Forecast(job, known).on(server), caution);
  }

  Placement place(JobRecord record) {
    JobSpec job = record.placedSpec();
    if (job.workers() != null) {
      return placeGang();
    }
    List<Server> known = servers.get();
    Forecast forecast = new Forecast(job, known);
    Bidding bidding = new Bidding(policy);
    int firstSlot = 0;
    for (Server server : known) {
      Optional<String> objection = objection(server, record.tenant(), job);
      if (objection.isEmpty()) {
        quoteSlots(bidding, server, firstSlot, job, basis(record.tenant(), job, forecast, server));
      } else {
        bidding.exclude(server.profile().name(), objection.get());
      }
      firstSlot += server.profile().slots();
    }
    // The baselines know nothing of money, so they turn to the cloud only when they must.
    if (policy == Policy.ONDISC || bidding.isEmpty()) {
      quoteTenders(bidding, known, firstSlot, record, forecast);
    }
    return bidding.settle(
        dispatcher,
        random,
        policy == Policy.ONDISC && record.history().declines() < Declines.MAX_PER_JOB);
  }

  private Placement placeGang() {
    Decision decision = new Decision("spin-portfolio", List.of(), 0, List.of());
    String reason =
        coordinator == null
            ? "no node can take it now"
            : "gangs need the coordinator, " + coordinator + ", which is down or stopping";
    return marshal()
        .<Placement>map(marshal -> new Placed(marshal, null, 0, 1, null, decision))
        .orElseGet(() -> new Unplaced(reason, decision));
  }

  private void quoteSlots(
      Bidding bidding, Server server, int firstSlot, JobSpec job, Decision.Basis basis) {
    bidding.restOn(basis);
    Demand demand = demand(job, basis, server);
    int slots = server.profile().slots();
    for (int slot = 0; slot < slots; slot++) {
      Quote quote = completed(server.quote(slot, demand), server, slot, job);
      bidding.add(new Bidding.Candidate(server, null, slot, new Bid(firstSlot + slot, quote)));
      if (policy == Policy.ONDISC && slots > Bidding.LINES_PER_NODE && quote.backlog() == 0) {
        return; // None of this node's other slots can beat an idle one.
      }
    }
  }

  private void quoteTenders(
      Bidding bidding, List<Server> known, int firstNumber, JobRecord record, Forecast forecast) {
    int number = firstNumber;
    for (Server server : known) {
      for (Tender tender : server.tenders()) {
        Optional<String> objection = objection(server, tender, record);
        if (objection.isPresent()) {
          bidding.exclude(tender.id(), objection.get());
          continue;
        }
        long work =
            RunBasis.workMicros(
                forecast.on(server).times(server.profile().speed() / tender.machine().speed()),
                caution);
        Tender.Choice choice = tender.cheapest(record.tenant(), record.spec().weight(), work);
        bidding.add(
            new Bidding.Candidate(
                server, tender, choice.slot(), new Bid(number++, choice.quote())));
      }
    }
  }

  /** Returns how each slot would take on a batch, given as one part that has all its units. */
  public List<Batch.Share> split(String tenant, JobSpec whole, long units) {
    List<Server> known = servers.get();
    Forecast forecast = new Forecast(whole, known);
    List<Server> able =
        known.stream().filter(each -> objection(each, tenant, whole).isEmpty()).toList();
    BatchPlan plan = new BatchPlan(whole, units, able);
    for (Server server : able) {
      plan.consider(
          server,
          demand(whole, basis(tenant, whole, forecast, server), server),
          (slot, part) -> completed(server.quote(slot, part), server, slot, whole));
    }
    return plan.shares();
  }

  private Decision.Basis basis(String tenant, JobSpec job, Forecast forecast, Server server) {
    return new Decision.Basis(
        server.profile().name(),
        forecast.on(server),
        server.roundTrip().orElse(null),
        job.inputs().isEmpty() ? null : cargo.transferMicros(tenant, job, home, server.profile()));
  }

  private Demand demand(JobSpec job, Decision.Basis basis, Server server) {
    long delay = server.delayMicros();
    long inputs =
        basis.inputs() == null
            ? 0
            : server.awaitingInputsMicros() + Math.round(basis.inputs().cautious(caution));
    return new Demand(
        job.weight(), RunBasis.workMicros(basis.run(), caution), delay + inputs, delay);
  }

  private Optional<String> objection(Server server, String tenant, JobSpec job) {
    NodeProfile node = server.profile();
    if (node.rental() != null && !node.rental().tenant().equals(tenant)) {
      return Optional.of("is another tenant's machine");
    }
    if (job.stay() == JobSpec.Stay.SITE && !node.site().equals(site())) {
      return Optional.of("is outside the site " + site());
    }
    return node.objection(job).or(server::unavailable);
  }

  private static Optional<String> objection(Server coordinator, Tender tender, JobRecord record) {
    return tender
        .objection(record.tenant(), record.placedSpec())
        .or(() -> coordinator.unavailable().map(why -> "needs the coordinator, which " + why));
  }

  /**
   * Adds what the slot's own queue does not show: a gang that holds it, a lack of memory, and
   * money.
   */
  private static Quote completed(Quote quote, Server server, int slot, JobSpec job) {
    NodeLoad.MemoryUse memory = server.memory();
    long forMemory =
        Sizes.declaredMemory(job) <= server.profile().memoryBytes() - memory.heldBytes()
            ? 0
            : memory.waitMicros();
    long forGang = server.gangMicros(slot);
    Rental rental = server.profile().rental();
    return new Quote(
        quote.weight(),
        quote.upload(),
        Math.max(quote.waiting() + forGang, forMemory),
        quote.run(),
        quote.download(),
        quote.delayToOthers(),
        Math.max(quote.backlog() + forGang, forMemory),
        rental == null ? 0 : rental.surchargeFor(quote.run()));
  }
}
