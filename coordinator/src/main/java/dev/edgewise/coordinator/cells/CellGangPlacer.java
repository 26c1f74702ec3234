package dev.edgewise.coordinator.cells;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.edgewise.algorithms.hived.Allocation;
import dev.edgewise.algorithms.hived.CellAllocator;
import dev.edgewise.algorithms.hived.GangRequest;
import dev.edgewise.algorithms.hived.Layout;
import dev.edgewise.algorithms.hived.Outcome;
import dev.edgewise.algorithms.hived.TenantView;
import dev.edgewise.algorithms.hived.Usage;
import dev.edgewise.algorithms.spin.Span;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.gang.GangPlacer;
import dev.edgewise.node.core.gang.SpinPool;
import dev.edgewise.node.model.node.NodeProfile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * SPIN within each tenant's cells, which HiveD then binds to hardware. docs/guides/gangs.md has the
 * rules.
 */
public final class CellGangPlacer implements GangPlacer {
  private static final String PINNED_CELL = "cell";
  private static final String DEVICE_TYPE = "device";

  private record PoolName(String tenant, String name, boolean pinned) {}

  private final List<String> nodes;
  private final CellAllocator allocator;
  private final Duration reserveAfter;
  private final Map<PoolName, SpinPool> pools = new HashMap<>();

  /** The gangs to which the allocator has given devices. */
  private final Set<String> bound = new HashSet<>();

  /** The gangs whose reserved devices other gangs still use. */
  private final Set<String> preempting = new HashSet<>();

  /** Nodes that lack a device which the cells give them. They count as bad until they restart. */
  private final Set<NodeProfile> misdeclared = new HashSet<>();

  public CellGangPlacer(Layout layout, Duration reserveAfter) {

    this.nodes = layout.nodes();
    this.allocator = new CellAllocator(layout);
    this.reserveAfter = reserveAfter;
  }

  @Override
  public Optional<String> refusal(String tenant, JobSpec gang, List<NodeProfile> known) {
    return gang.requires().keySet().stream()
        .filter(label -> !label.equals(PINNED_CELL) && !label.equals(DEVICE_TYPE))
        .findFirst()
        .map(
            label ->
                "tenants' cells decide where gangs run, so it can require cell=ID or device=TYPE, but not "
                    + label)
        .or(() -> allocator.refusal(request("", tenant, gang)).map(Outcome::reason));
  }

  @Override
  public Plan plan(Snapshot snapshot) {
    Plan plan = Plan.empty();
    Map<String, NodeProfile> up = noteHealth(snapshot.hosts());
    follow(snapshot, plan);
    Round round = new Round(snapshot, up, plan);
    List<Request> able = new ArrayList<>();
    for (Request gang : snapshot.waiting()) {
      refusal(gang.tenant(), gang.spec(), List.of())
          .ifPresentOrElse(
              why -> plan.reasons().put(gang.id(), "for other cells: " + why),
              () -> able.add(gang));
    }
    Map<Boolean, List<Request>> bySpin =
        able.stream()
            .collect(
                Collectors.partitioningBy(
                    gang -> priority(gang.spec()) == 0 && !preempting.contains(gang.id())));
    List<Request> byHiveD =
        requireNonNull(bySpin.get(false)).stream()
            .sorted(Comparator.comparingInt(gang -> -priority(gang.spec())))
            .toList();
    byHiveD.stream().filter(gang -> priority(gang.spec()) >= 0).forEach(round::ask);
    requireNonNull(bySpin.get(true)).stream()
        .collect(Collectors.groupingBy(Request::tenant, TreeMap::new, Collectors.toList()))
        .forEach(round::spin);
    byHiveD.stream().filter(gang -> priority(gang.spec()) < 0).forEach(round::ask);
    return plan;
  }

  @Override
  public List<Usage> usage(List<Host> hosts) {
    noteHealth(hosts);
    return allocator.usage();
  }

  /** Tells the allocator which nodes are bad, and returns those that are up by name. */
  private Map<String, NodeProfile> noteHealth(List<Host> hosts) {
    Map<String, NodeProfile> up =
        hosts.stream()
            .map(Host::profile)
            .collect(Collectors.toMap(NodeProfile::name, node -> node));
    misdeclared.retainAll(up.values());
    nodes.forEach(
        node ->
            allocator.setHealthy(
                node,
                up.containsKey(node)
                    && up.get(node).commands()
                    && !misdeclared.contains(up.get(node))));
    return up;
  }

  /**
   * Frees the devices of gangs that have ended, and restores those of gangs from before a restart.
   */
  private void follow(Snapshot snapshot, Plan plan) {
    releaseAllBut(bound, snapshot.holders().stream().map(Holder::gang));
    releaseAllBut(preempting, snapshot.waiting().stream());
    for (Holder holder : snapshot.holders()) {
      String id = holder.gang().id();
      if (!bound.contains(id)) {
        Outcome restored = allocator.restore(allocationOf(holder));
        if (restored instanceof Outcome.Bind) {
          bound.add(id);
        } else {
          plan.evictions().put(id, "the cells have changed: " + restored.reason());
        }
      }
    }
  }

  private void releaseAllBut(Set<String> ids, Stream<Request> kept) {
    Set<String> gone = new HashSet<>(ids);
    kept.map(Request::id).forEach(gone::remove);
    gone.forEach(allocator::release);
    ids.removeAll(gone);
  }

  // A gang from before there were cells has no type, so it is restored nowhere and evicted.
  private static Allocation allocationOf(Holder holder) {
    Request gang = holder.gang();
    return requireNonNullElseGet(
        holder.grant().cells(),
        () ->
            new Allocation(
                request(gang.id(), gang.tenant(), gang.spec()),
                "",
                holder.grant().places().stream()
                    .map(place -> new Allocation.Member(place.node(), place.devices(), List.of()))
                    .toList()));
  }

  private static GangRequest request(String id, String tenant, JobSpec gang) {
    return new GangRequest(
        id,
        tenant,
        priority(gang),
        Collections.nCopies(gang.worldSize(), gang.devicesEach()),
        gang.requires().get(DEVICE_TYPE),
        gang.requires().get(PINNED_CELL));
  }

  private static int priority(JobSpec gang) {
    return requireNonNullElse(gang.priority(), 0);
  }

  private final class Round {
    private final Snapshot snapshot;
    private final Map<String, NodeProfile> up;
    private final Plan plan;
    private final Map<String, Request> gangs;
    private final Map<String, Holder> holders;

    Round(Snapshot snapshot, Map<String, NodeProfile> up, Plan plan) {
      this.snapshot = snapshot;
      this.up = up;
      this.plan = plan;
      this.gangs = snapshot.gangsById();
      this.holders =
          snapshot.holders().stream()
              .collect(Collectors.toMap(holder -> holder.gang().id(), holder -> holder));
    }

    void ask(Request gang) {
      settle(gang, allocator.request(request(gang.id(), gang.tenant(), gang.spec())));
    }

    void spin(String tenant, List<Request> oldestFirst) {
      List<Request> left = new ArrayList<>(oldestFirst);
      for (TenantView.Pool cells : allocator.view(tenant).pools()) {
        VirtualNodes virtualNodes = new VirtualNodes(cells);
        SpinPool pool =
            pools.computeIfAbsent(
                new PoolName(tenant, cells.name(), cells.pinned()),
                unused -> new SpinPool(reserveAfter));
        List<Request> allowed = left.stream().filter(gang -> mayUse(gang.spec(), cells)).toList();
        Map<String, List<Place>> starts =
            pool.decide(
                snapshot.now(),
                virtualNodes.healthy(),
                virtualNodes.holds(this::hold),
                allowed.stream()
                    .map(
                        gang ->
                            new SpinPool.Entry(
                                VirtualNodes.asSeenWithinCells(gang), virtualNodes.names()))
                    .toList());
        for (Request gang : allowed) {
          List<Place> places = starts.get(gang.id());
          if (places == null) {
            pool.whyWaiting(
                    gang.id(), snapshot.now(), id -> requireNonNull(gangs.get(id)).nameFor(tenant))
                .ifPresent(why -> plan.reasons().put(gang.id(), "in its tenant's cells " + why));
          } else {
            left.remove(gang);
            settle(
                gang,
                allocator.request(
                    request(gang.id(), tenant, gang.spec()),
                    places.stream().map(Place::devices).toList()));
          }
        }
      }
      left.forEach(
          gang ->
              plan.reasons()
                  .putIfAbsent(
                      gang.id(),
                      "for more of the nodes in the cells to be up, with the devices that the cells give them"));
    }

    private SpinPool.Hold hold(String id, List<SpinPool.Device> devices) {
      Holder holder = holders.get(id);
      return holder == null
          ? new SpinPool.Hold(
              devices, snapshot.now(), requireNonNull(gangs.get(id)).estimate(Span.ONE_NODE))
          : new SpinPool.Hold(devices, holder.since(), holder.estimate());
    }

    private static boolean mayUse(JobSpec gang, TenantView.Pool cells) {
      return Objects.equals(gang.requires().get(PINNED_CELL), cells.pinned() ? cells.name() : null)
          && gang.requires()
              .getOrDefault(DEVICE_TYPE, cells.deviceType())
              .equals(cells.deviceType());
    }

    private void settle(Request gang, Outcome outcome) {
      preempting.remove(gang.id());
      if (outcome instanceof Outcome.Bind bind) {
        start(gang, bind.allocation());
      } else if (outcome instanceof Outcome.Preempt preempt) {
        preempting.add(gang.id());
        preempt
            .victims()
            .forEach(
                victim ->
                    plan.evictions()
                        .put(
                            victim,
                            "it was preempted by "
                                + gang.nameFor(requireNonNull(gangs.get(victim)).tenant())));
        plan.reasons().put(gang.id(), "for the gangs that it preempts to stop");
      } else {
        plan.reasons().put(gang.id(), "for devices: " + outcome.reason());
      }
    }

    private void start(Request gang, Allocation allocation) {
      for (Allocation.Member member : allocation.members()) {
        NodeProfile node = requireNonNull(up.get(member.node()));
        Optional<String> obstacle =
            node.gangObjection(gang.spec().toBuilder().requires(Map.of()).build());
        if (!node.devices().containsAll(member.devices())) {
          misdeclared.add(node);
          obstacle = Optional.of("does not declare the devices " + member.devices());
        }
        if (obstacle.isPresent()) {
          allocator.release(gang.id());
          plan.reasons()
              .put(
                  gang.id(),
                  "because its cells lie on " + node.name() + ", which " + obstacle.get());
          return;
        }
      }
      bound.add(gang.id());
      plan.starts()
          .put(
              gang.id(),
              new Grant(
                  allocation.members().stream()
                      .map(member -> new Place(member.node(), member.devices()))
                      .toList(),
                  allocation));
    }
  }
}
