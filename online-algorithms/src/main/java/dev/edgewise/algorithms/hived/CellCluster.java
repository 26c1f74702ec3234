package dev.edgewise.algorithms.hived;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A layout built into cells. Building it is what checks it. */
final class CellCluster {
  private record Place(String deviceType, String node, int index) {}

  private final Map<CellType, CellChain> chains = new LinkedHashMap<>();
  private final Map<String, List<CellTree>> nodes = new LinkedHashMap<>();
  private final Map<Place, CellTree> devices = new HashMap<>();
  private final Map<String, CellTree> pinnable = new HashMap<>();
  private final Map<String, List<VirtualPool>> pools = new LinkedHashMap<>();

  private CellCluster() {}

  static CellCluster build(List<Layout.Hardware> hardware, List<Layout.Tenant> tenants) {
    check(
        hardware.stream().mapToLong(top -> top.type().devices()).sum() <= Layout.MAX_DEVICES,
        "there are more than %d devices",
        Layout.MAX_DEVICES);
    CellCluster cluster = new CellCluster();
    hardware.forEach(cluster::add);
    // Counted before any is built, so that a wild number is refused at no cost.
    tenants.forEach(cluster::promise);
    cluster.chains.values().forEach(CellCluster::checkSpare);
    tenants.forEach(cluster::add);
    // A pinned cell may break up a larger one that the count alone had left whole.
    cluster.chains.values().forEach(CellCluster::checkSpare);
    return cluster;
  }

  Collection<CellChain> chains() {
    return chains.values();
  }

  /** One address has several cells if the machine has several types of device. */
  Map<String, List<CellTree>> nodes() {
    return nodes;
  }

  Set<String> tenants() {
    return pools.keySet();
  }

  List<VirtualPool> pools(String tenant) {
    return pools.getOrDefault(tenant, List.of());
  }

  /** Returns the tenant's pools that a guaranteed gang may use. */
  List<VirtualPool> poolsFor(GangRequest gang) {
    return pools(gang.tenant()).stream()
        .filter(pool -> Objects.equals(pool.pinnedId, gang.pinnedId()) && suits(pool.chain, gang))
        .toList();
  }

  List<CellChain> chainsFor(GangRequest gang) {
    return chains.values().stream().filter(chain -> suits(chain, gang)).toList();
  }

  @Nullable CellTree device(String type, String node, int index) {
    return devices.get(new Place(type, node, index));
  }

  /** Says why the gang would not fit even if every node were idle and healthy. */
  Optional<Outcome.Never> refusal(GangRequest gang) {
    String tenant = "tenant " + gang.tenant();
    if (!pools.containsKey(gang.tenant())) {
      return never(tenant + " has no virtual cluster");
    }
    if (gang.pinnedId() != null && !gang.guaranteed()) {
      return never("an opportunistic gang cannot name a pinned cell");
    }
    List<List<CellTree>> places =
        gang.guaranteed()
            ? poolsFor(gang).stream().map(pool -> pool.nodes).toList()
            : chainsFor(gang).stream().map(chain -> chain.nodes).toList();
    if (places.stream().anyMatch(place -> Packer.fitsWhenIdle(place, gang.members()))) {
      return Optional.empty();
    }
    String owner = gang.guaranteed() ? tenant : "the cluster";
    String kind =
        (gang.deviceType() == null ? "devices" : gang.deviceType() + " devices")
            + (gang.pinnedId() == null ? "" : " in the pinned cell " + gang.pinnedId());
    if (places.isEmpty()) {
      return never(
          "%s has no %s%s"
              .formatted(
                  owner,
                  kind,
                  gang.guaranteed() && gang.pinnedId() == null ? " that are not pinned" : ""));
    }
    List<IntSummaryStatistics> sizes =
        places.stream()
            .map(place -> place.stream().mapToInt(node -> node.devices.size()).summaryStatistics())
            .toList();
    return never(
        "the gang needs %d %s, up to %d on one node, and they cannot be laid out: %s has at most %d in one chain and %d on one node"
            .formatted(
                gang.devices(),
                kind,
                Collections.max(gang.members()),
                owner,
                sizes.stream().mapToLong(IntSummaryStatistics::getSum).max().orElseThrow(),
                sizes.stream().mapToInt(IntSummaryStatistics::getMax).max().orElseThrow()));
  }

  private static Optional<Outcome.Never> never(String reason) {
    return Optional.of(new Outcome.Never(reason));
  }

  private static boolean suits(CellChain chain, GangRequest gang) {
    return gang.deviceType() == null || gang.deviceType().equals(chain.type.at(0).name());
  }

  private void add(Layout.Hardware top) {
    check(
        top.type().holdsNodes(),
        "a %s is at the top, but no level of it is a node",
        top.type().name());
    CellTree cell = chains.computeIfAbsent(top.type(), CellChain::new).addTop();
    for (CellTree node : cell.nodes()) {
      IntStream.range(0, node.devices.size()).forEach(i -> node.devices.get(i).index = i);
    }
    label(cell, top);
    for (CellTree node : cell.nodes()) {
      nodes.computeIfAbsent(node.address, first -> new ArrayList<>()).add(node);
      for (CellTree device : node.devices) {
        check(
            devices.put(new Place(device.type.name(), node.address, device.index), device) == null,
            "device %d of type %s on node %s is listed twice",
            device.index,
            device.type.name(),
            node.address);
      }
    }
  }

  private void label(CellTree cell, Layout.Hardware given) {
    if (given.address() != null && cell.level == 0) {
      cell.index = Integer.parseInt(given.address());
    } else if (given.address() != null) {
      cell.address = given.address();
    }
    if (given.pinnedId() != null) {
      check(
          pinnable.put(given.pinnedId(), cell) == null,
          "two cells have the pinned id %s",
          given.pinnedId());
    }
    for (int i = 0; i < given.children().size(); i++) {
      label(cell.children.get(i), given.children().get(i));
    }
  }

  private void promise(Layout.Tenant tenant) {
    for (Layout.Share share : tenant.shares()) {
      chain(share.chain()).owe(share.type().level(), share.cells());
    }
    for (String id : tenant.pinnedIds()) {
      CellTree cell = pinnable.get(id);
      check(
          cell != null,
          "tenant %s names the pinned cell %s, which does not exist",
          tenant.name(),
          id);
      chain(requireNonNull(cell).top().type).owe(cell.level, 1);
    }
  }

  private void add(Layout.Tenant tenant) {
    List<VirtualPool> owned = new ArrayList<>();
    check(pools.put(tenant.name(), owned) == null, "tenant %s is listed twice", tenant.name());
    Map<CellChain, List<CellType>> types = new LinkedHashMap<>();
    for (Layout.Share share : tenant.shares()) {
      if (share.cells() > 0) {
        types
            .computeIfAbsent(chain(share.chain()), first -> new ArrayList<>())
            .addAll(Collections.nCopies(share.cells(), share.type()));
      }
    }
    int nextId = 0;
    for (Map.Entry<CellChain, List<CellType>> inChain : types.entrySet()) {
      VirtualPool pool = new VirtualPool(inChain.getKey(), null, inChain.getValue(), nextId);
      owned.add(pool);
      nextId += pool.devices.size();
    }
    for (String id : tenant.pinnedIds()) {
      CellTree cell = requireNonNull(pinnable.get(id));
      CellChain chain = chain(cell.top().type);
      check(chain.isFree(cell), "the pinned cell %s is given twice, or overlaps another", id);
      VirtualPool pool = new VirtualPool(chain, id, List.of(cell.type), nextId);
      pool.bindTo(pool.cells.get(0), cell);
      owned.add(pool);
      nextId += pool.devices.size();
    }
  }

  private CellChain chain(CellType top) {
    check(chains.containsKey(top), "no physical cell has the type %s at its top", top.name());
    return requireNonNull(chains.get(top));
  }

  private static void checkSpare(CellChain chain) {
    for (int level = chain.type.level(); level >= 0; level--) {
      check(
          chain.spare(level) >= 0,
          "over-committed at level %s of the chain %s: tenants own %d such cells, and the hardware has %d left for them",
          chain.type.at(level).name(),
          chain.type.name(),
          chain.owed(level),
          chain.owed(level) + chain.spare(level));
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not among this module's libraries.
  private static void check(boolean holds, String fault, Object... details) {
    if (!holds) {
      throw new IllegalArgumentException(fault.formatted(details));
    }
  }
}
