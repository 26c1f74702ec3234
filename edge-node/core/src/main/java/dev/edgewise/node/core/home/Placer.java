package dev.edgewise.node.core.home;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.algorithms.ondisc.Declines;
import dev.edgewise.algorithms.ondisc.Dispatcher;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.internal.JobLoad;
import dev.edgewise.algorithms.ondisc.internal.Moves;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.node.core.learning.JobKind;
import dev.edgewise.node.core.learning.RunTimeBasis;
import dev.edgewise.node.core.peers.NodeQuotes;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.model.catalogue.Version;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.Sizes;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks every node that could run a job for its quotes, and lets the policy choose. */
public final class Placer {
  /** What a move costs in messages and syncs, even within one machine. */
  private static final long LEAST_WITHDRAWAL_MICROS = 2_000;

  sealed interface Placement {
    PlacementDecision decision();
  }

  /**
   * The rival is absent when the worker may not decline. With a cloud offer, the server is its
   * coordinator. A gang that goes to a controller has no bid.
   */
  record Placed(
      NodeView server,
      @Nullable CloudOffer cloudOffer,
      JobQuotes.@Nullable NodeBid bid,
      PeerMessage.@Nullable Rival rival,
      PlacementDecision decision)
      implements Placement {
    static Placed withController(NodeView controller, PlacementDecision decision) {
      return new Placed(controller, null, null, null, decision);
    }

    long work() {
      return bid == null ? 1 : bid.quote().run();
    }
  }

  /** A job that is to move, and where it should go. */
  public record Move(String node, boolean toCloudOffer, JobLoad load, long memoryBytes) {}

  record Unplaced(String reason, PlacementDecision decision) implements Placement {}

  private final String home;

  private final SplittableRandom random;
  private final Supplier<List<NodeView>> servers;
  private final GangRouting gangs;

  private final WarmUps warmUps;

  private JobQuotes.Pricing pricing;
  private Dispatcher dispatcher;

  /** The supplier lists every known node, this one first and always in the same order. */
  public Placer(
      String home,
      GangRouting gangs,
      Supplier<List<NodeView>> servers,
      WarmUps warmUps,
      JobQuotes.Pricing pricing) {
    this.warmUps = warmUps;
    this.gangs = gangs;
    this.home = home;

    this.random = new SplittableRandom(home.hashCode());
    this.servers = servers;
    this.pricing = pricing;
    this.dispatcher = pricing.policy().newDispatcher();
  }

  GangRouting gangs() {
    return gangs;
  }

  public void use(Policy newPolicy) {
    pricing =
        new JobQuotes.Pricing(
            pricing.files(), pricing.sizes(), pricing.functions(), pricing.caution(), newPolicy);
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

  /** Returns the job as it is placed. A call holds its function's resources while it runs. */
  JobSpec placedSpec(JobRecord record) {
    JobSpec job = record.placedSpec();
    return pricing
        .functions()
        .calledBy(record.tenant(), job)
        .map(function -> function.current().spec())
        .map(
            function ->
                job.toBuilder()
                    .cpus(function.cpus())
                    .gpus(function.gpus())
                    .memory(function.memory())
                    .timeout(requireNonNullElse(job.timeout(), function.timeout()))
                    .build())
        .orElse(job);
  }

  /** Returns the latest deployment of a call's function that this node knows. */
  Optional<Version> latestVersion(JobRecord call) {
    return pricing
        .functions()
        .calledBy(call.tenant(), call.spec())
        .map(function -> function.entry().version());
  }

  String site() {
    return servers.get().get(0).profile().site();
  }

  int slotsInReach() {
    return servers.get().stream().mapToInt(server -> server.profile().slots()).sum();
  }

  /** Returns whether the policy moves jobs that wait. */
  public boolean movesJobs() {
    return pricing.policy() == Policy.ONDISC_PLUS;
  }

  boolean canPlace(JobRecord record) {
    JobSpec job = placedSpec(record);
    if (gangs.needsController(job)) {
      return gangs.place(job) instanceof Placed;
    }
    List<NodeView> known = servers.get();
    JobQuotes quotes = new JobQuotes(pricing, home, record.tenant(), job, known);
    return known.stream()
        .anyMatch(
            server ->
                quotes.objection(server).isEmpty()
                    || server.cloudOffers().stream()
                        .anyMatch(cloudOffer -> quotes.objection(server, cloudOffer).isEmpty()));
  }

  /** Returns the forecast for a job on a node, or on this one if that is not quoted. */
  long expectedMicros(JobSpec job, String node) {
    List<NodeView> known = servers.get();
    NodeView server =
        known.stream()
            .filter(each -> each.profile().name().equals(node))
            .findFirst()
            .orElse(known.get(0));
    return RunTimeBasis.workMicros(
        new RunTimeEstimator(RunTimeBasis.of(job, JobKind.of(job)), known).on(server),
        pricing.caution());
  }

  Placement place(JobRecord record) {
    return place(record, dispatcher, true);
  }

  /** Returns where a job would go now, and leaves no trace of the question. */
  Placement preview(JobRecord record) {
    return place(record, pricing.policy().newDispatcher(), false);
  }

  private Placement place(JobRecord record, Dispatcher chooser, boolean counts) {
    JobSpec job = placedSpec(record);
    if (gangs.needsController(job)) {
      return gangs.place(job);
    }
    List<NodeView> known = servers.get();
    JobQuotes quotes = new JobQuotes(pricing, home, record.tenant(), job, known);
    QuoteCollector collected = new QuoteCollector(pricing.policy());
    int firstSlot = 0;
    for (NodeView server : known) {
      Optional<String> objection = quotes.objection(server);
      if (objection.isEmpty()) {
        PlacementDecision.Basis forecasts = quotes.basis(server);
        collected.addForecasts(forecasts);
        for (JobQuotes.NodeBid bid : quotes.bids(server, forecasts, List.of())) {
          collected.add(server, null, firstSlot + bid.slots().get(0), bid);
        }
      } else {
        collected.exclude(server.profile().name(), objection.get());
      }
      firstSlot += server.profile().slots();
    }
    // The baselines know nothing of money, so they turn to the cloud only when they must.
    if (collected.weighsCosts() || collected.isEmpty()) {
      for (NodeView server : known) {
        for (CloudOffer cloudOffer : server.cloudOffers()) {
          int number = firstSlot++;
          quotes
              .objection(server, cloudOffer)
              .ifPresentOrElse(
                  why -> collected.exclude(cloudOffer.id(), why),
                  () -> collected.add(server, cloudOffer, number, quotes.bid(server, cloudOffer)));
        }
      }
    }
    Placement placement =
        collected.choosePlacement(
            chooser,
            random,
            collected.weighsCosts() && record.history().declines() < Declines.MAX_PER_JOB);
    if (counts
        && job.function() != null
        && collected.weighsCosts()
        && placement instanceof Placed placed) {
      noteLossToCold(quotes, known, placed);
    }
    return placement;
  }

  /** Charges the node where a call would have done best, had that not been cold. */
  private void noteLossToCold(JobQuotes quotes, List<NodeView> known, Placed placed) {
    Quote chosen = requireNonNull(placed.bid()).quote();
    if (quotes.coldMicros(placed.server()) > 0) {
      return;
    }
    NodeView best = null;
    long least = chosen.cost();
    for (NodeView server : known) {
      if (quotes.coldMicros(server) > 0 && quotes.objection(server).isEmpty()) {
        long cost = quotes.costIfWarm(server);
        best = cost < least ? server : best;
        least = Math.min(least, cost);
      }
    }
    if (best != null) {
      warmUps.lost(
          (chosen.cost() - least) / chosen.weight(),
          quotes.function().orElseThrow(),
          best.profile().name(),
          quotes.coldMicros(best));
    }
  }

  /**
   * Returns where a job that waits on a node should go instead, if a move pays.
   *
   * @param waitCost what its wait there, and the wait that it causes, add to the weighted response
   *     time
   * @param underWay the moves that no quote shows yet
   */
  public Optional<Move> move(
      Assignment waiting, String worker, long waitCost, int movesSoFar, Collection<Move> underWay) {
    JobSpec job = waiting.spec();
    List<NodeView> known = servers.get();
    NodeView current =
        known.stream()
            .filter(server -> server.profile().name().equals(worker))
            .findFirst()
            .orElse(null);
    if (current == null || (known.size() == 1 && current.cloudOffers().isEmpty())) {
      return Optional.empty();
    }
    JobQuotes quotes = new JobQuotes(pricing, waiting.home(), waiting.tenant(), job, known);
    Quote there = quotes.bids(current, quotes.basis(current), List.of()).get(0).quote();
    long stayCost =
        new Quote(
                there.weight(), 0, 0, there.run(), there.download(), waitCost, 0, there.surcharge())
            .cost();
    long withdrawal = 2 * current.delayMicros() + LEAST_WITHDRAWAL_MICROS;
    long memory = Sizes.declaredMemory(job);
    NavigableMap<Long, Move> byCost = new TreeMap<>();
    for (NodeView server : known) {
      String node = server.profile().name();
      List<Move> coming =
          underWay.stream()
              .filter(move -> move.node().equals(node) && !move.toCloudOffer())
              .toList();
      long freeMemory =
          server.profile().memoryBytes()
              - server.memory().heldBytes()
              - coming.stream().mapToLong(Move::memoryBytes).sum();
      if (!node.equals(worker)
          && server.queue().isPresent()
          && (memory == 0 || memory <= freeMemory)
          && quotes.objection(server).isEmpty()) {
        JobQuotes.NodeBid bid =
            quotes
                .bids(server, quotes.basis(server), coming.stream().map(Move::load).toList())
                .get(0);
        if (Moves.pays(stayCost, bid.quote(), withdrawal, movesSoFar)) {
          byCost.putIfAbsent(bid.quote().cost(), new Move(node, false, bid.load(), memory));
        }
      }
      // One at a time, since an offer changes with each job that it takes.
      for (CloudOffer cloudOffer :
          underWay.stream().anyMatch(Move::toCloudOffer)
              ? List.<CloudOffer>of()
              : server.cloudOffers()) {
        if (quotes.objection(server, cloudOffer).isEmpty()) {
          JobQuotes.NodeBid bid = quotes.bid(server, cloudOffer);
          if (Moves.pays(stayCost, bid.quote(), withdrawal, movesSoFar)) {
            byCost.putIfAbsent(bid.quote().cost(), new Move(node, true, bid.load(), memory));
          }
        }
      }
    }
    return byCost.values().stream().findFirst();
  }

  /** Returns how each slot would take on a batch, given as one part that has all its units. */
  public List<Batch.Share> split(String tenant, JobSpec whole, long units) {
    List<NodeView> known = servers.get();
    JobQuotes quotes = new JobQuotes(pricing, home, tenant, whole, known);
    List<NodeView> able = known.stream().filter(each -> quotes.objection(each).isEmpty()).toList();
    BatchPlan plan = new BatchPlan(whole, units, able);
    for (NodeView server : able) {
      plan.consider(
          server,
          quotes.demand(server, quotes.basis(server)),
          (slot, part) -> NodeQuotes.ofSlot(server, slot, whole, part));
    }
    return plan.shares();
  }
}
