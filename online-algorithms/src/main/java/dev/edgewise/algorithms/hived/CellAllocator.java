package dev.edgewise.algorithms.hived;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * HiveD (Zhao and others, OSDI 2020). While nodes are healthy, a guaranteed gang gets its devices
 * exactly when it would in a private cluster of its tenant's cells, once any victims have stopped.
 * Every node is bad until {@link #setHealthy} says otherwise.
 */
public final class CellAllocator implements Allocator {
  /*
   * A guaranteed gang is placed in its tenant's virtual cells, where no other tenant and no
   * opportunistic gang shows. Only then are those cells bound to hardware, which CellChain shows can never
   * fail. So nothing that others do can change the placement.
   */

  private final CellCluster cluster;
  private final DeviceHoldings holdings = new DeviceHoldings();

  /** Kept until the next change, since every waiting gang asks again after each. */
  private final Map<VirtualPool, Set<CellTree>> doomed = new HashMap<>();

  public CellAllocator(Layout layout) {
    cluster = layout.cluster();
    cluster.nodes().keySet().forEach(node -> setHealthy(node, false));
  }

  /** Says why the gang could not run even on an idle, healthy cluster; empty if it could. */
  public Optional<Outcome.Never> refusal(GangRequest gang) {
    return cluster.refusal(gang);
  }

  /** Places the gang by HiveD's own rule. It preempts the tenant's own gangs only if it must. */
  @Override
  public Outcome request(GangRequest gang) {
    if (holdings.contains(gang.id())) {
      return advance(gang);
    }
    Optional<Outcome.Never> refusal = refusal(gang);
    if (refusal.isPresent()) {
      return refusal.get();
    }
    boolean placed =
        gang.guaranteed()
            ? placeGuaranteed(gang, 0)
                || (gang.priority() > 0 && placeGuaranteed(gang, gang.priority()))
            : placeOpportunistic(gang);
    return placed ? advance(gang) : waiting(gang);
  }

  /**
   * Places a guaranteed gang on devices that the caller chose from the tenant's {@link #view}. Its
   * only victims are opportunistic. It waits if one of the devices is not usable.
   *
   * @param devicesByMember ids, all in one pool that the gang may use, and each member's in one
   *     node
   * @throws IllegalArgumentException if they are not, or are not as many as the gang asks for
   */
  public Outcome request(GangRequest gang, List<List<Integer>> devicesByMember) {
    if (holdings.contains(gang.id())) {
      return advance(gang);
    }
    List<Integer> ids = devicesByMember.stream().flatMap(List::stream).distinct().toList();
    VirtualPool pool =
        cluster.poolsFor(gang).stream()
            .filter(each -> ids.stream().allMatch(id -> each.device(id) != null))
            .findFirst()
            .orElse(null);
    if (pool == null
        || !gang.guaranteed()
        || ids.size() != gang.devices()
        || !devicesByMember.stream().map(List::size).toList().equals(gang.members())) {
      throw new IllegalArgumentException(devicesByMember + " is no placement for " + gang);
    }
    List<List<CellTree>> chosen = map(devicesByMember, id -> requireNonNull(pool.device(id)));
    for (List<CellTree> member : chosen) {
      if (member.stream().map(CellTree::node).distinct().count() > 1) {
        throw new IllegalArgumentException("a member spans nodes in " + devicesByMember);
      }
    }
    ToIntFunction<CellTree> price = virtualPrice(pool, 0);
    if (chosen.stream()
        .flatMap(List::stream)
        .anyMatch(device -> price.applyAsInt(device) != Packer.FREE)) {
      return new Outcome.Wait("one of the devices chosen for it is in use or on a bad node");
    }
    reserve(gang, pool, chosen);
    return advance(gang);
  }

  @Override
  public void release(String gangId) {
    holdings.release(gangId);
    doomed.clear();
  }

  /**
   * Marks a node; an unknown address is ignored. A bad node gets no new gang and cancels the
   * reservations on it. Gangs that run there keep their devices until they are released.
   */
  public void setHealthy(String node, boolean healthy) {
    for (CellTree cell : cluster.nodes().getOrDefault(node, List.of())) {
      for (CellTree device : cell.devices) {
        if (healthy == (device.badDevices > 0)) {
          device.addToCounts(healthy ? -1 : 1, 0);
          doomed.clear();
        }
        if (!healthy && device.reserved != null) {
          release(device.reserved.id());
        }
      }
    }
  }

  /**
   * Puts a gang back on the devices of a saved {@link Outcome.Bind}, healthy or not. Restore all
   * gangs before any new request.
   *
   * @return Bind, with the gang demoted to opportunistic if its tenant's cells no longer cover
   *     those devices; or Never, if one of them is gone or taken
   */
  public Outcome restore(Allocation saved) {
    GangRequest gang = saved.gang();
    if (holdings.contains(gang.id())) {
      return advance(gang);
    }
    List<List<CellTree>> devices = new ArrayList<>();
    for (Allocation.Member member : saved.members()) {
      List<CellTree> found = new ArrayList<>();
      for (int index : member.devices()) {
        CellTree device = cluster.device(saved.deviceType(), member.node(), index);
        if (device == null || device.claimant() != null) {
          return new Outcome.Never(
              "device %d of node %s is %s"
                  .formatted(
                      index, member.node(), device == null ? "no longer configured" : "taken"));
        }
        found.add(device);
      }
      devices.add(found);
    }
    for (VirtualPool pool : gang.guaranteed() ? cluster.poolsFor(gang) : List.<VirtualPool>of()) {
      if (adopt(pool, devices.stream().flatMap(List::stream).toList(), saved)) {
        holdings.reserve(gang, devices, pool);
        return advance(gang);
      }
    }
    holdings.reserve(gang.demoted(), devices, null);
    Outcome restored = advance(gang);
    return gang.guaranteed() && restored instanceof Outcome.Bind bind
        ? new Outcome.Bind(
            bind.allocation(),
            "it is now opportunistic, as the cells of tenant "
                + gang.tenant()
                + " no longer cover it")
        : restored;
  }

  /** Returns the tenant's cells; there are none for an unknown tenant. */
  public TenantView view(String tenant) {
    return new TenantView(
        tenant, cluster.pools(tenant).stream().map(pool -> pool.view(doomed(pool))).toList());
  }

  /** Returns one entry for each tenant, in the layout's order. */
  public List<Usage> usage() {
    return cluster.tenants().stream().map(this::usage).toList();
  }

  CellCluster cluster() {
    return cluster;
  }

  private Usage usage(String tenant) {
    List<VirtualPool> pools = cluster.pools(tenant);
    Map<String, Integer> cells = new TreeMap<>();
    pools.forEach(
        pool -> pool.cells.forEach(cell -> cells.merge(cell.type.name(), 1, Integer::sum)));
    List<CellTree> devices = pools.stream().flatMap(pool -> pool.devices.stream()).toList();
    return new Usage(
        tenant,
        Collections.unmodifiableMap(cells),
        devices.size(),
        (int) devices.stream().filter(device -> device.owner() != null).count(),
        pools.stream().mapToInt(pool -> doomed(pool).size()).sum(),
        holdings.borrowedBy(tenant));
  }

  private boolean placeGuaranteed(GangRequest gang, int preemptBelow) {
    for (VirtualPool pool : cluster.poolsFor(gang)) {
      // Prefer nodes that are full of gangs which stay, and then those with fewest to preempt.
      List<CellTree> nodes =
          Packer.byScore(
              pool.nodes,
              device -> {
                GangRequest owner = device.owner();
                return owner == null
                    ? 0
                    : owner.priority() < preemptBelow ? -1 : Layout.MAX_DEVICES;
              });
      Optional<List<List<CellTree>>> chosen =
          Packer.place(nodes, gang.members(), virtualPrice(pool, preemptBelow));
      if (chosen.isPresent()) {
        reserve(gang, pool, chosen.get());
        return true;
      }
    }
    return false;
  }

  private ToIntFunction<CellTree> virtualPrice(VirtualPool pool, int preemptBelow) {
    Set<CellTree> lost = doomed(pool);
    return device -> {
      GangRequest owner = device.owner();
      if (lost.contains(device) || (owner != null && owner.priority() >= preemptBelow)) {
        return Packer.UNAVAILABLE;
      }
      return owner == null ? Packer.FREE : owner.priority() + 1;
    };
  }

  private boolean placeOpportunistic(GangRequest gang) {
    for (CellChain chain : cluster.chainsFor(gang)) {
      // Pack opportunistic gangs together, and away from guaranteed ones, whose nodes are likelier
      // to be needed.
      List<CellTree> nodes =
          Packer.byScore(
              chain.nodes,
              device -> {
                GangRequest claimant = device.claimant();
                return claimant == null ? 0 : claimant.guaranteed() ? -1 : Layout.MAX_DEVICES;
              });
      Optional<List<List<CellTree>>> chosen =
          Packer.place(
              nodes,
              gang.members(),
              device ->
                  device.claimant() == null && device.badDevices == 0
                      ? Packer.FREE
                      : Packer.UNAVAILABLE);
      if (chosen.isPresent()) {
        holdings.reserve(gang, chosen.get(), null);
        return true;
      }
    }
    return false;
  }

  private void reserve(GangRequest gang, VirtualPool pool, List<List<CellTree>> virtual) {
    pool.bindHealthy(virtual.stream().flatMap(List::stream).toList());
    holdings.reserve(gang, map(virtual, CellTree::boundTwin), pool);
  }

  private Outcome advance(GangRequest gang) {
    doomed.clear();
    return holdings.advance(gang.id());
  }

  private static boolean adopt(VirtualPool pool, List<CellTree> devices, Allocation saved) {
    List<Integer> former =
        saved.members().stream().flatMap(member -> member.virtualDevices().stream()).toList();
    for (int i = 0; i < devices.size(); i++) {
      CellTree device = devices.get(i);
      if (!device.top().type.equals(pool.chain.type)
          || !pool.adopt(device, i < former.size() ? pool.device(former.get(i)) : null)) {
        devices.subList(0, i).forEach(adopted -> pool.unbindIfIdle(adopted.boundTwin()));
        return false;
      }
    }
    return true;
  }

  private Outcome waiting(GangRequest gang) {
    if (!gang.guaranteed()) {
      return new Outcome.Wait(
          "it is opportunistic, and the idle devices on healthy nodes do not fit its "
              + gang.devices());
    }
    int owned = 0;
    int held = 0;
    int lost = 0;
    for (VirtualPool pool : cluster.poolsFor(gang)) {
      ToIntFunction<CellTree> price = virtualPrice(pool, gang.priority());
      owned += pool.devices.size();
      lost += doomed(pool).size();
      for (CellTree device : pool.devices) {
        held += price.applyAsInt(device) == Packer.UNAVAILABLE ? 1 : 0;
      }
    }
    return new Outcome.Wait(
        "it needs %d of the %d devices of tenant %s; gangs of its priority or higher hold %d%s%s"
            .formatted(
                gang.devices(),
                owned,
                gang.tenant(),
                held - lost,
                lost == 0 ? "" : ", bad nodes take " + lost,
                owned - held < gang.devices() ? "" : ", and the rest are too scattered"));
  }

  private Set<CellTree> doomed(VirtualPool pool) {
    return doomed.computeIfAbsent(pool, VirtualPool::doomed);
  }

  private static <T> List<List<CellTree>> map(List<List<T>> byMember, Function<T, CellTree> each) {
    return byMember.stream().map(member -> member.stream().map(each).toList()).toList();
  }
}
