package dev.edgewise.node.core.home;

import dev.edgewise.algorithms.ondisc.Bid;
import dev.edgewise.algorithms.ondisc.Declines;
import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Dispatcher;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.node.core.learning.RunTimeBasis;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Rental;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.Sizes;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks every node that could run a job for its quotes, and lets the policy choose. */
public final class Placer {
  sealed interface Placement {
    PlacementDecision decision();
  }

  /**
   * The rival is absent when the worker may not decline. With a cloud offer, the server is its
   * coordinator.
   */
  record Placed(
      NodeView server,
      @Nullable CloudOffer cloudOffer,
      int slot,
      long work,
      PeerMessage.@Nullable Rival rival,
      PlacementDecision decision)
      implements Placement {}

  record Unplaced(String reason, PlacementDecision decision) implements Placement {}

  private final String home;
  private final JobFiles jobFiles;
  private final double caution;
  private final SplittableRandom random;
  private final Supplier<List<NodeView>> servers;
  private final GangRouting gangs;
  private Policy policy;
  private Dispatcher dispatcher;

  /** The supplier lists every known node, this one first and always in the same order. */
  public Placer(
      String home,
      GangRouting gangs,
      Supplier<List<NodeView>> servers,
      JobFiles jobFiles,
      double caution,
      Policy policy) {
    this.gangs = gangs;
    this.home = home;
    this.jobFiles = jobFiles;
    this.caution = caution;
    this.random = new SplittableRandom(home.hashCode());
    this.servers = servers;
    this.policy = policy;
    this.dispatcher = policy.newDispatcher();
  }

  GangRouting gangs() {
    return gangs;
  }

  public void use(Policy newPolicy) {
    policy = newPolicy;
    dispatcher = newPolicy.newDispatcher();
  }

  /**
   * Returns the job with its home's site among the labels that it requires, if it must stay there.
   */
  JobSpec confined(JobSpec job) {
    return job.stay() == JobSpec.Stay.SITE && !job.requires().containsKey("site")
        ? job.toBuilder().require("site", site()).build()
        : job;
  }

  String site() {
    return servers.get().get(0).profile().site();
  }

  boolean canPlace(JobRecord record) {
    JobSpec job = record.placedSpec();
    return gangs.needsController(job)
        ? gangs.place(job) instanceof Placed
        : servers.get().stream()
            .anyMatch(
                server ->
                    objection(server, record.tenant(), job).isEmpty()
                        || server.cloudOffers().stream()
                            .anyMatch(
                                cloudOffer -> objection(server, cloudOffer, record).isEmpty()));
  }

  /** Returns the forecast for a job on a node, or on this one if that is not quoted. */
  long expectedMicros(JobSpec job, String node) {
    List<NodeView> known = servers.get();
    NodeView server =
        known.stream()
            .filter(each -> each.profile().name().equals(node))
            .findFirst()
            .orElse(known.get(0));
    return RunTimeBasis.workMicros(new RunTimeEstimator(job, known).on(server), caution);
  }

  Placement place(JobRecord record) {
    JobSpec job = record.placedSpec();
    if (gangs.needsController(job)) {
      return gangs.place(job);
    }
    List<NodeView> known = servers.get();
    RunTimeEstimator forecast = new RunTimeEstimator(job, known);
    QuoteCollector quotes = new QuoteCollector(policy);
    int firstSlot = 0;
    for (NodeView server : known) {
      Optional<String> objection = objection(server, record.tenant(), job);
      if (objection.isEmpty()) {
        quoteSlots(quotes, server, firstSlot, job, basis(record.tenant(), job, forecast, server));
      } else {
        quotes.exclude(server.profile().name(), objection.get());
      }
      firstSlot += server.profile().slots();
    }
    // The baselines know nothing of money, so they turn to the cloud only when they must.
    if (policy == Policy.ONDISC || quotes.isEmpty()) {
      quoteCloudOffers(quotes, known, firstSlot, record, forecast);
    }
    return quotes.choosePlacement(
        dispatcher,
        random,
        policy == Policy.ONDISC && record.history().declines() < Declines.MAX_PER_JOB);
  }

  private void quoteSlots(
      QuoteCollector quotes,
      NodeView server,
      int firstSlot,
      JobSpec job,
      PlacementDecision.Basis basis) {
    quotes.addForecasts(basis);
    Demand demand = demand(job, basis, server);
    int slots = server.profile().slots();
    for (int slot = 0; slot < slots; slot++) {
      Quote quote = completed(server.quote(slot, demand), server, slot, job);
      quotes.add(
          new QuoteCollector.Candidate(server, null, slot, new Bid(firstSlot + slot, quote)));
      if (policy == Policy.ONDISC
          && slots > QuoteCollector.LINES_PER_NODE
          && quote.backlog() == 0) {
        return; // None of this node's other slots can beat an idle one.
      }
    }
  }

  private void quoteCloudOffers(
      QuoteCollector quotes,
      List<NodeView> known,
      int firstNumber,
      JobRecord record,
      RunTimeEstimator forecast) {
    int number = firstNumber;
    for (NodeView server : known) {
      for (CloudOffer cloudOffer : server.cloudOffers()) {
        Optional<String> objection = objection(server, cloudOffer, record);
        if (objection.isPresent()) {
          quotes.exclude(cloudOffer.id(), objection.get());
          continue;
        }
        long work =
            RunTimeBasis.workMicros(
                forecast.on(server).times(server.profile().speed() / cloudOffer.machine().speed()),
                caution);
        CloudOffer.Choice choice =
            cloudOffer.cheapest(record.tenant(), record.spec().weight(), work);
        quotes.add(
            new QuoteCollector.Candidate(
                server, cloudOffer, choice.slot(), new Bid(number++, choice.quote())));
      }
    }
  }

  /** Returns how each slot would take on a batch, given as one part that has all its units. */
  public List<Batch.Share> split(String tenant, JobSpec whole, long units) {
    List<NodeView> known = servers.get();
    RunTimeEstimator forecast = new RunTimeEstimator(whole, known);
    List<NodeView> able =
        known.stream().filter(each -> objection(each, tenant, whole).isEmpty()).toList();
    BatchPlan plan = new BatchPlan(whole, units, able);
    for (NodeView server : able) {
      plan.consider(
          server,
          demand(whole, basis(tenant, whole, forecast, server), server),
          (slot, part) -> completed(server.quote(slot, part), server, slot, whole));
    }
    return plan.shares();
  }

  private PlacementDecision.Basis basis(
      String tenant, JobSpec job, RunTimeEstimator forecast, NodeView server) {
    return new PlacementDecision.Basis(
        server.profile().name(),
        forecast.on(server),
        server.roundTrip().orElse(null),
        job.inputs().isEmpty()
            ? null
            : jobFiles.transferMicros(tenant, job, home, server.profile()));
  }

  private Demand demand(JobSpec job, PlacementDecision.Basis basis, NodeView server) {
    long delay = server.delayMicros();
    long inputs =
        basis.inputs() == null
            ? 0
            : server.awaitingInputsMicros() + Math.round(basis.inputs().cautious(caution));
    return new Demand(
        job.weight(), RunTimeBasis.workMicros(basis.run(), caution), delay + inputs, delay);
  }

  private Optional<String> objection(NodeView server, String tenant, JobSpec job) {
    NodeProfile node = server.profile();
    if (node.rental() != null && !node.rental().tenant().equals(tenant)) {
      return Optional.of("is another tenant's machine");
    }
    if (job.stay() == JobSpec.Stay.SITE && !node.site().equals(site())) {
      return Optional.of("is outside the site " + site());
    }
    return node.objection(job).or(server::unavailable);
  }

  private static Optional<String> objection(
      NodeView coordinator, CloudOffer cloudOffer, JobRecord record) {
    return cloudOffer
        .objection(record.tenant(), record.placedSpec())
        .or(() -> coordinator.unavailable().map(why -> "needs the coordinator, which " + why));
  }

  /**
   * Adds what the slot's own queue does not show: a gang that holds it, a lack of memory, and
   * money.
   */
  private static Quote completed(Quote quote, NodeView server, int slot, JobSpec job) {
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
