package dev.edgewise.algorithms.hived;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What HiveD is compared with. Both pack by HiveD's rule straight onto healthy hardware, with no
 * binding. They take guaranteed gangs only, and preempt none.
 */
public final class Baseline implements Allocator {
  private record Share(String tenant, String deviceType, @Nullable String pinnedId) {}

  private record Running(Outcome.Bind outcome, List<CellTree> devices, Share share) {}

  private final CellCluster cluster;
  private final Function<VirtualPool, List<CellTree>> nodesFor;
  private final Map<String, Running> running = new HashMap<>();
  private final Map<Share, Integer> unused = new HashMap<>();

  private Baseline(Layout layout, Function<VirtualPool, List<CellTree>> nodesFor) {
    this.cluster = layout.cluster();
    this.nodesFor = nodesFor;
    for (String tenant : cluster.tenants()) {
      for (VirtualPool pool : cluster.pools(tenant)) {
        unused.merge(share(tenant, pool), pool.devices.size(), Integer::sum);
      }
    }
  }

  /** A tenant may hold as many devices of a type as its cells have, anywhere in their chains. */
  public static Baseline quota(Layout layout) {
    return new Baseline(layout, pool -> pool.chain.nodes);
  }

  /** Each tenant has machines of its own, in the shape of its cells. */
  public static Baseline privateClusters(Layout layout) {
    return new Baseline(layout, pool -> pool.nodes);
  }

  @Override
  public Outcome request(GangRequest gang) {
    Running known = running.get(gang.id());
    if (known != null) {
      return known.outcome();
    }
    if (!gang.guaranteed()) {
      return new Outcome.Never("this baseline runs no opportunistic gangs");
    }
    String obstacle = "it would exceed its tenant's number of devices";
    for (VirtualPool pool : cluster.poolsFor(gang)) {
      Share share = share(gang.tenant(), pool);
      if (unused.getOrDefault(share, 0) >= gang.devices()) {
        obstacle = "the idle devices are too scattered";
        Optional<List<List<CellTree>>> chosen =
            Packer.place(
                Packer.byScore(nodesFor.apply(pool), device -> device.running == null ? 0 : 1),
                gang.members(),
                device -> device.running == null ? Packer.FREE : Packer.UNAVAILABLE);
        if (chosen.isPresent()) {
          return start(gang, chosen.get(), share);
        }
      }
    }
    return cluster.refusal(gang).map(Outcome.class::cast).orElse(new Outcome.Wait(obstacle));
  }

  @Override
  public void release(String gangId) {
    Running ended = running.remove(gangId);
    if (ended != null) {
      ended.devices().forEach(device -> device.running = null);
      unused.merge(ended.share(), ended.devices().size(), Integer::sum);
    }
  }

  private Outcome start(GangRequest gang, List<List<CellTree>> devicesByMember, Share share) {
    List<CellTree> devices = devicesByMember.stream().flatMap(List::stream).toList();
    devices.forEach(device -> device.running = gang);
    unused.merge(share, -devices.size(), Integer::sum);
    Outcome.Bind outcome =
        new Outcome.Bind(Allocation.of(gang, devicesByMember), "it fits within its tenant's share");
    running.put(gang.id(), new Running(outcome, devices, share));
    return outcome;
  }

  private static Share share(String tenant, VirtualPool pool) {
    return new Share(tenant, pool.deviceType(), pool.pinnedId);
  }
}
