package dev.edgewise.node.home;

import dev.edgewise.algorithms.ondisc.Bid;
import dev.edgewise.algorithms.ondisc.Declines;
import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Dispatcher;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.node.protocol.Cargo;
import dev.edgewise.node.protocol.NodeLoad;
import dev.edgewise.node.protocol.PeerMessage;
import dev.edgewise.node.protocol.RunBasis;
import dev.edgewise.node.protocol.Server;
import dev.edgewise.node.protocol.Sizes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Asks every node that could run a job for its quotes, and lets the policy choose. */
public final class Placer {
  sealed interface Placement {
    Decision decision();
  }

  /** The rival is absent when the worker may not decline. */
  record Placed(
      Server server, int slot, long work, PeerMessage.@Nullable Rival rival, Decision decision)
      implements Placement {}

  record Unplaced(String reason, Decision decision) implements Placement {}

  private record Candidate(Server server, int slot, Bid bid) {
    long cost() {
      return bid.quote().cost();
    }
  }

  private static final int NODES_NAMED_IN_REASON = 3;

  private final String home;
  private final Cargo cargo;
  private final double caution;
  private final Supplier<List<Server>> servers;
  private final @Nullable String coordinator;
  private Policy policy;
  private Dispatcher dispatcher;

  /** The supplier lists every known node, this one included, always in the same order. */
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

  boolean canPlace(JobSpec job) {
    return job.workers() != null
        ? marshal().isPresent()
        : servers.get().stream().anyMatch(server -> objection(server, job).isEmpty());
  }

  /** Returns the forecast for a job on a known node. */
  long expectedMicros(JobSpec job, String node) {
    List<Server> known = servers.get();
    Server server =
        known.stream().filter(each -> each.profile().name().equals(node)).findFirst().orElseThrow();
    return RunBasis.workMicros(new Forecast(job, known).on(server), caution);
  }

  Placement place(JobRecord record) {
    JobSpec job = record.spec();
    if (job.workers() != null) {
      Decision decision = new Decision("spin-portfolio", List.of(), 0, List.of());
      return marshal()
          .<Placement>map(marshal -> new Placed(marshal, 0, 1, null, decision))
          .orElseGet(
              () ->
                  new Unplaced(
                      coordinator == null
                          ? "no node can take it now"
                          : "gangs need the coordinator, "
                              + coordinator
                              + ", which is down or stopping",
                      decision));
    }
    List<Server> known = servers.get();
    Forecast forecast = new Forecast(job, known);
    List<Candidate> candidates = new ArrayList<>();
    List<Explanation.Excluded> excluded = new ArrayList<>();
    Map<String, Decision.Basis> bases = new HashMap<>();
    int firstSlot = 0;
    for (Server server : known) {
      Optional<String> objection = objection(server, job);
      if (objection.isEmpty()) {
        Decision.Basis basis = basis(record.tenant(), job, forecast, server);
        bases.put(basis.node(), basis);
        Demand demand = demand(job, basis, server);
        for (int slot = 0; slot < server.profile().slots(); slot++) {
          candidates.add(
              new Candidate(
                  server,
                  slot,
                  new Bid(
                      firstSlot + slot, withWaits(server.quote(slot, demand), server, slot, job))));
        }
      } else if (excluded.size() < Decision.MAX_LINES) {
        excluded.add(new Explanation.Excluded(server.profile().name(), objection.get()));
      }
      firstSlot += server.profile().slots();
    }
    if (candidates.isEmpty()) {
      return new Unplaced(
          whyNowhere(excluded), new Decision(policy.label(), List.of(), 0, excluded));
    }
    List<Bid> bids = candidates.stream().map(Candidate::bid).toList();
    Candidate chosen = candidates.get(bids.indexOf(dispatcher.choose(bids)));
    candidates.sort(Comparator.comparingLong(Candidate::cost));
    boolean mayDecline =
        policy == Policy.ONDISC && record.history().declines() < Declines.MAX_PER_JOB;
    return new Placed(
        chosen.server(),
        chosen.slot(),
        chosen.bid().quote().run(),
        mayDecline ? rival(chosen, candidates) : null,
        record(chosen, candidates, excluded).restingOn(bases));
  }

  /** Returns how each slot would take on a batch, given as one part that has all its units. */
  public List<Batch.Share> split(String tenant, JobSpec whole, long units) {
    List<Server> known = servers.get();
    Forecast forecast = new Forecast(whole, known);
    List<Server> able = known.stream().filter(each -> objection(each, whole).isEmpty()).toList();
    BatchPlan plan = new BatchPlan(whole, units, able);
    for (Server server : able) {
      plan.consider(
          server,
          demand(whole, basis(tenant, whole, forecast, server), server),
          (slot, part) -> withWaits(server.quote(slot, part), server, slot, whole));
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

  private static Optional<String> objection(Server server, JobSpec job) {
    return server.profile().objection(job).or(server::unavailable);
  }

  /** Adds what the slot's own queue does not show: a gang that holds it, and a lack of memory. */
  private static Quote withWaits(Quote quote, Server server, int slot, JobSpec job) {
    NodeLoad.MemoryUse memory = server.memory();
    long forMemory =
        Sizes.declaredMemory(job) <= server.profile().memoryBytes() - memory.heldBytes()
            ? 0
            : memory.waitMicros();
    long forGang = server.gangMicros(slot);
    return new Quote(
        quote.weight(),
        quote.upload(),
        Math.max(quote.waiting() + forGang, forMemory),
        quote.run(),
        quote.download(),
        quote.delayToOthers(),
        Math.max(quote.backlog() + forGang, forMemory));
  }

  // By the time a worker weighs the offer its upload is spent, and its download would be spent on
  // declining too. So its quote without delays stands against the rival's with them.
  private static PeerMessage.@Nullable Rival rival(
      Candidate chosen, List<Candidate> cheapestFirst) {
    return cheapestFirst.stream()
        .filter(other -> !other.server().equals(chosen.server()))
        .findFirst()
        .map(other -> new PeerMessage.Rival(other.cost()))
        .orElse(null);
  }

  private Decision record(
      Candidate chosen, List<Candidate> cheapestFirst, List<Explanation.Excluded> excluded) {
    List<Decision.Line> lines = new ArrayList<>();
    Set<Server> shown = new HashSet<>();
    for (Candidate candidate : cheapestFirst) {
      boolean isChosen = candidate.equals(chosen);
      // Half the lines are kept for nodes not yet shown, so one wide node cannot hide the rest.
      int room = shown.add(candidate.server()) ? Decision.MAX_LINES : Decision.MAX_LINES / 2;
      if (isChosen || lines.size() < room) {
        lines.add(
            new Decision.Line(
                candidate.server().profile().name(),
                candidate.slot(),
                isChosen,
                candidate.bid().quote(),
                candidate.server().ageMicros()));
      }
    }
    return new Decision(policy.label(), lines, cheapestFirst.size() - lines.size(), excluded);
  }

  private static String whyNowhere(List<Explanation.Excluded> excluded) {
    return excluded.stream()
        .limit(NODES_NAMED_IN_REASON)
        .map(node -> node.node() + " " + node.reason())
        .collect(
            Collectors.joining(
                "; ",
                "no node can take it now: ",
                excluded.size() > NODES_NAMED_IN_REASON ? "; and more" : ""));
  }
}
