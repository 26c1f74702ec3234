package dev.edgewise.node.core.gang;

import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.hived.Allocation;
import dev.edgewise.algorithms.hived.Usage;
import dev.edgewise.algorithms.spin.Span;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses devices for gangs. It reads a snapshot and proposes a plan, any part of which may be
 * dropped; the next snapshot shows what became of it. Calls come one at a time, off the node's
 * loop. Times are in milliseconds.
 */
public interface GangPlacer {

  Plan plan(Snapshot snapshot);

  /** Says why a gang could not run even if all of these nodes were up and idle. */
  Optional<String> refusal(String tenant, JobSpec gang, List<NodeProfile> nodes);

  /** Returns each tenant's cells and their use as of the last plan, given the nodes up now. */
  default List<Usage> usage(List<Host> hosts) {
    return List.of();
  }

  /**
   * A node that takes gangs now.
   *
   * @param backlogs the devices whose slots have a backlog of other jobs
   * @param claims the devices that a gang of any controller has, and for how long
   * @param canGet holds for the images that it has or may pull
   */
  record Host(
      NodeProfile profile,
      Map<Integer, Long> backlogs,
      Map<Integer, Long> claims,
      Predicate<ImageName> canGet) {}

  /**
   * Another controller's oldest gang, which is never started here but may have devices kept for it.
   *
   * @param behind the id of this controller's gang whose turn comes first, if any
   */
  record Rival(Request gang, Set<String> nodes, @Nullable String behind) {}

  /** A gang, with the time since which it has waited and its expected run time at each span. */
  record Request(String id, String tenant, JobSpec spec, long since, Map<Span, Long> estimates) {
    public long estimate(Span span) {
      return requireNonNull(estimates.get(span));
    }

    /** Returns what a tenant may be told that it is. */
    public String nameFor(String asker) {
      return tenant.equals(asker) ? "the gang " + spec.id() : "a gang of another tenant";
    }
  }

  /** One worker's devices. */
  record Place(String node, List<Integer> devices) {}

  /** A place for each worker, and their cells if tenants have any. */
  record Grant(List<Place> places, @Nullable Allocation cells) {
    Stream<SpinPool.Device> devices() {
      return places.stream()
          .flatMap(
              place -> place.devices().stream().map(id -> new SpinPool.Device(place.node(), id)));
    }
  }

  /** A gang that has its devices, running or not. */
  record Holder(Request gang, Grant grant, long since, long estimate) {}

  /** Waiting gangs stand oldest first. The site is the controller's. */
  record Snapshot(
      long now,
      String site,
      List<Host> hosts,
      List<Request> waiting,
      List<Holder> holders,
      List<Rival> rivals) {
    /** Holds for the nodes that can get a gang's image, or for all if those are too few for it. */
    Predicate<NodeProfile> withImageOf(JobSpec gang) {
      if (gang.image() == null) {
        return node -> true;
      }
      ImageName image = ImageName.parse(gang.image());
      List<NodeProfile> able =
          hosts.stream().filter(host -> host.canGet().test(image)).map(Host::profile).toList();
      return able.stream().mapToInt(node -> node.roomFor(gang)).sum() >= gang.worldSize()
          ? able::contains
          : node -> true;
    }

    public Map<String, Request> gangsById() {
      return Stream.concat(waiting.stream(), holders.stream().map(Holder::gang))
          .collect(Collectors.toMap(Request::id, gang -> gang));
    }
  }

  /**
   * What to do, by the gangs' ids.
   *
   * @param evictions the holders to stop, each with the reason
   * @param reasons why the others wait, to follow "it is waiting"
   */
  record Plan(
      Map<String, Grant> starts, Map<String, String> evictions, Map<String, String> reasons) {
    public static Plan empty() {
      return new Plan(new LinkedHashMap<>(), new LinkedHashMap<>(), new HashMap<>());
    }
  }
}
