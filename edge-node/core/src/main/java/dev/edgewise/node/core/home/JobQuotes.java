package dev.edgewise.node.core.home;

import dev.edgewise.algorithms.ondisc.Bid;
import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.internal.JobLoad;
import dev.edgewise.algorithms.ondisc.internal.NodeSummary;
import dev.edgewise.algorithms.ondisc.internal.Request;
import dev.edgewise.algorithms.ondisc.internal.SlotQueues;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.WebAddress;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.function.Definitions;
import dev.edgewise.node.core.learning.JobKind;
import dev.edgewise.node.core.learning.JobSizes;
import dev.edgewise.node.core.learning.RunTimeBasis;
import dev.edgewise.node.core.peers.NodeQuotes;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.node.AllowList;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.ImageStock;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Warmth;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Prices one job on any node, from what this node knows. */
public final class JobQuotes {
  /** What is the same for every job. */
  public record Pricing(
      JobFiles files, JobSizes sizes, Definitions functions, double caution, Policy policy) {}

  /**
   * A node's quote, the slots that it is for, and the job as the node's summaries would count it.
   */
  record NodeBid(List<Integer> slots, Quote quote, JobLoad load) {}

  private final Pricing pricing;
  private final String home;
  private final String tenant;
  private final JobSpec job;
  private final String site;
  private final List<WebAddress> guarded;
  private final RunTimeBasis basis;
  private final RunTimeEstimator forecast;
  private final Request atSpeedOne;
  private final boolean byDistribution;
  private final Optional<Definitions.Deployed> function;
  private final Optional<ImageNeed> image;

  /** The list has every known node, this one first. */
  JobQuotes(Pricing pricing, String home, String tenant, JobSpec job, List<NodeView> known) {
    this.pricing = pricing;
    this.home = home;
    this.tenant = tenant;
    this.job = job;
    this.site = known.get(0).profile().site();
    this.function = pricing.functions().calledBy(tenant, job);
    this.guarded =
        job.inputs().isEmpty() && function.isEmpty()
            ? List.of()
            : Stream.concat(Stream.of(job), instance().stream())
                .flatMap(
                    reader ->
                        AllowList.guardedUrls(reader, known.stream().map(NodeView::profile))
                            .stream())
                .toList();
    this.basis = RunTimeBasis.of(job, JobKind.of(job));
    this.forecast = new RunTimeEstimator(basis, known);
    this.image = ImageNeed.of(instance().orElse(job), known);
    this.atSpeedOne = JobSizes.requestOf(tenant, job, basis, 1);
    // Where a kind's run times scatter, the differences between nodes' own forecasts are chance.
    this.byDistribution =
        pricing.policy().sharesSlots()
            && job.estimate() == null
            && pricing.sizes().model().knows(atSpeedOne.sizeClass())
            && !forecast.isSteady();
  }

  Optional<String> objection(NodeView server) {
    NodeProfile node = server.profile();
    if (!node.isOpenTo(tenant)) {
      return Optional.of("is another tenant's machine");
    }
    if (job.stay() == JobSpec.Stay.SITE && !node.site().equals(site)) {
      return Optional.of("is outside the site " + site);
    }
    return node.objection(job)
        .or(() -> instance().flatMap(node::objection))
        .or(() -> image.flatMap(need -> need.objection(server)))
        .or(() -> lackOfCredentials(node.origins()))
        .or(server::unavailable)
        .or(
            () ->
                server.isFullFor(tenant)
                    ? Optional.of("has no room for more of this tenant's jobs")
                    : Optional.empty());
  }

  Optional<String> objection(NodeView coordinator, CloudOffer cloudOffer) {
    return cloudOffer
        .objection(tenant, job)
        .or(() -> instance().flatMap(cloudOffer.machine()::objection))
        .or(() -> image.flatMap(need -> need.objection(cloudOffer)))
        // A machine that started without them would be paid for in vain.
        .or(() -> lackOfCredentials(AllowList.NONE))
        .or(() -> coordinator.unavailable().map(why -> "needs the coordinator, which " + why));
  }

  private Optional<String> lackOfCredentials(AllowList origins) {
    return origins
        .firstWithoutCredentials(tenant, guarded)
        .map(url -> "has no credentials of this tenant's for " + url + " (cache.credentials)");
  }

  Optional<Definitions.Deployed> function() {
    return function;
  }

  /** Returns the job that an instance is, if this is a call. */
  private Optional<JobSpec> instance() {
    return function.map(Definitions.Deployed::instance);
  }

  /** Returns how long a call would wait on a node for a first instance; zero for any other job. */
  long coldMicros(NodeView server) {
    return function
        .map(
            called ->
                server
                    .warmth(called.key())
                    .map(Warmth::readyInMicros)
                    .orElseGet(() -> startMicros(called, server)))
        .orElse(0L);
  }

  // Every node keeps a function's uploads, so it is its own source for them.
  private long startMicros(Definitions.Deployed called, NodeView server) {
    NodeProfile node = server.profile();
    return pullMicros(server.images())
        + Math.round(
            pricing.files().transferMicros(tenant, called.instance(), node.name(), node).mean()
                + (double) called.cost().startMicros() / node.speed());
  }

  long costIfWarm(NodeView server) {
    return bids(server, basis(server, 0), List.of()).stream()
        .mapToLong(bid -> bid.quote().cost())
        .min()
        .orElseThrow();
  }

  PlacementDecision.Basis basis(NodeView server) {
    return basis(server, function.isPresent() ? coldMicros(server) : pullMicros(server.images()));
  }

  private PlacementDecision.Basis basis(NodeView server, long setUpMicros) {
    return new PlacementDecision.Basis(
        server.profile().name(),
        forecast.on(server),
        server.roundTrip().orElse(null),
        job.inputs().isEmpty() && job.image() == null && setUpMicros == 0
            ? null
            : pricing
                .files()
                .transferMicros(tenant, job, home, server.profile())
                .plus(Outlook.assumed((double) setUpMicros)));
  }

  private long pullMicros(ImageStock stock) {
    return image.map(need -> need.pullMicros(stock)).orElse(0L);
  }

  Demand demand(NodeView server, PlacementDecision.Basis forecasts) {
    long delay = server.delayMicros();
    long inputs =
        forecasts.inputs() == null
            ? 0
            : server.awaitingInputsMicros()
                + Math.round(forecasts.inputs().cautious(pricing.caution()));
    return new Demand(
        job.weight(), work(forecasts.run(), server.profile().speed()), delay + inputs, delay);
  }

  /**
   * Returns one bid for a node whose slots share a queue, and otherwise one for each choice of
   * slots.
   *
   * @param coming jobs that are to move there, and are in no summary yet
   */
  List<NodeBid> bids(NodeView server, PlacementDecision.Basis forecasts, List<JobLoad> coming) {
    Demand demand = demand(server, forecasts);
    JobLoad load = load(server.profile().speed()).taking(demand.work());
    NodeSummary queue = server.queue().orElse(null);
    if (queue != null) {
      for (JobLoad other : coming) {
        queue = queue.plus(other);
      }
      return List.of(
          new NodeBid(List.of(0), NodeQuotes.shared(server, queue, job, load, demand), load));
    }
    int slots = server.profile().slots();
    List<Bid> each = new ArrayList<>();
    for (int slot = 0; slot < slots; slot++) {
      Quote quote = NodeQuotes.ofSlot(server, slot, job, demand);
      each.add(new Bid(slot, quote));
      if (pricing.policy() == Policy.ONDISC
          && job.slotsEach() == 1
          && slots > QuoteCollector.LINES_PER_NODE
          && quote.backlog() == 0) {
        break; // None of this node's other slots can beat an idle one.
      }
    }
    if (job.slotsEach() == 1) {
      return each.stream()
          .map(bid -> new NodeBid(List.of(bid.server()), bid.quote(), load))
          .toList();
    }
    List<Bid> cheapest = SlotQueues.choose(Policy.ONDISC.newDispatcher(), each, job.slotsEach());
    return List.of(
        new NodeBid(
            cheapest.stream().map(Bid::server).toList(), SlotQueues.together(cheapest), load));
  }

  /** Prices a machine that the coordinator has yet to start. */
  NodeBid bid(NodeView coordinator, CloudOffer cloudOffer) {
    double speed = cloudOffer.machine().speed();
    long work =
        pullMicros(ImageStock.EMPTY)
            + function
                .map(called -> Math.round((double) called.cost().startMicros() / speed))
                .orElse(0L)
            + work(forecast.on(coordinator).times(coordinator.profile().speed() / speed), speed);
    CloudOffer.Choice choice = cloudOffer.cheapest(tenant, job.weight(), work, job.slotsEach());
    return new NodeBid(List.of(choice.slot()), choice.quote(), load(speed).taking(work));
  }

  private long work(Outlook run, double speed) {
    return byDistribution ? load(speed).work() : RunTimeBasis.workMicros(run, pricing.caution());
  }

  private JobLoad load(double speed) {
    return pricing
        .sizes()
        .load(
            new Request(
                tenant,
                job.weight(),
                atSpeedOne.needs(),
                atSpeedOne.sizeClass(),
                atSpeedOne.scale() / speed));
  }
}
