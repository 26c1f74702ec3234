package dev.edgewise.node.core.home;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.node.CloudOffer;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.node.Rental;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Chooses the node that places and runs a gang. */
public final class GangRouting {
  /*
   * A gang goes to its own site's controller whenever the site could hold it, also while the
   * coordinator is in reach. That controller borrows other sites' devices when its own are busy, so
   * nothing has to be taken back when a link is cut.
   */
  private final Supplier<Optional<String>> coordinator;
  private final BooleanSupplier cellsGovern;
  private final Supplier<List<NodeView>> servers;

  /** The supplier lists every known node, this one first. */
  public GangRouting(
      Supplier<Optional<String>> coordinator,
      BooleanSupplier cellsGovern,
      Supplier<List<NodeView>> servers) {
    this.coordinator = coordinator;
    this.cellsGovern = cellsGovern;
    this.servers = servers;
  }

  /**
   * Returns whether the job needs a gang controller. One that does not is placed like any other.
   */
  boolean needsController(JobSpec job) {
    return job.workers() != null && !fitsOneNode(job);
  }

  /** Returns whether a controller should be asked if the job could ever run. */
  boolean needsCheck(JobSpec job) {
    return needsController(job)
        || (job.workers() != null
            && all().allMatch(node -> node.profile().objection(job).isPresent()));
  }

  /** Returns whether it is a gang of one whose GPUs its node can choose without a controller. */
  private boolean fitsOneNode(JobSpec job) {
    return NodeProfile.isSingleGpuWorker(job) && !cellsGovern.getAsBoolean();
  }

  /** Returns whether this node's site could run the gang alone, if all of its nodes were up. */
  boolean fitsSite(JobSpec gang) {
    return !needsCells(gang) && fits(gang, site());
  }

  /** Returns the cloud tier whose machines the gang requires, if it does. */
  Optional<String> tierOf(JobSpec gang) {
    return all()
        .flatMap(
            node ->
                Stream.concat(
                    Stream.of(node.profile()),
                    node.cloudOffers().stream().map(CloudOffer::machine)))
        .filter(node -> node.roomFor(gang) > 0)
        .flatMap(node -> Stream.ofNullable(node.rental()))
        .map(Rental::tier)
        .findFirst();
  }

  /** Returns the node that should run the gang, if it is up. */
  Optional<NodeView> controller(JobSpec gang) {
    Optional<NodeView> ofSite = firstUp(site());
    String named = coordinator.get().orElse(null);
    if (named == null) {
      return ofSite.or(() -> firstUp(all()));
    }
    return ofSite
        .filter(node -> fitsSite(gang))
        .or(() -> firstUp(all().filter(node -> node.profile().name().equals(named))))
        .or(() -> ofSite.filter(node -> fitsNodesInReach(gang)));
  }

  Placer.Placement place(JobSpec gang) {
    PlacementDecision decision = new PlacementDecision("spin-portfolio", List.of(), 0, List.of());
    NodeView controller = controller(gang).orElse(null);
    if (controller == null) {
      return new Placer.Unplaced(whyNoController(gang), decision);
    }
    NodeProfile node = controller.profile();
    return node.protocol()
        .objection(gang)
        .<Placer.Placement>map(
            why -> new Placer.Unplaced("gangs need " + node.name() + ", which " + why, decision))
        .orElseGet(() -> Placer.Placed.withController(controller, decision));
  }

  private String whyNoController(JobSpec gang) {
    String named = coordinator.get().orElse(null);
    if (named == null || fitsSite(gang)) {
      return "no node can take it now";
    }
    String cause =
        cellsGovern.getAsBoolean()
            ? "tenants' cells govern gangs and GPUs"
            : gang.priority() != null ? "it has a priority" : "it does not fit the nodes in reach";
    return "%s, so it needs the coordinator, %s, which is down or stopping".formatted(cause, named);
  }

  private boolean needsCells(JobSpec gang) {
    return cellsGovern.getAsBoolean() || gang.priority() != null;
  }

  private boolean fitsNodesInReach(JobSpec gang) {
    return !needsCells(gang)
        && gang.stay() != JobSpec.Stay.SITE
        && fits(
            gang,
            all().filter(node -> node.unavailable().isEmpty() && node.profile().rental() == null));
  }

  private Stream<NodeView> all() {
    return servers.get().stream();
  }

  private Stream<NodeView> site() {
    List<NodeView> known = servers.get();
    String site = known.get(0).profile().site();
    return known.stream().filter(node -> node.profile().site().equals(site));
  }

  private static boolean fits(JobSpec gang, Stream<NodeView> nodes) {
    return nodes.mapToInt(node -> node.profile().roomFor(gang)).sum() >= gang.worldSize();
  }

  private static Optional<NodeView> firstUp(Stream<NodeView> nodes) {
    return nodes
        .filter(node -> node.unavailable().isEmpty())
        .min(Comparator.comparing(node -> node.profile().name()));
  }
}
