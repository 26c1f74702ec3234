package dev.edgewise.algorithms.hived;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** What must hold of an allocator's cells after every step. */
final class Invariants {
  private Invariants() {}

  static void check(boolean holds, String invariant) {
    if (!holds) {
      throw new AssertionError("broken: " + invariant);
    }
  }

  static void checkCells(CellCluster cluster) {
    Map<CellChain, long[]> unbound = new HashMap<>();
    cluster.chains().forEach(chain -> unbound.put(chain, new long[chain.type.level() + 1]));
    for (String tenant : cluster.tenants()) {
      for (VirtualPool pool : cluster.pools(tenant)) {
        for (CellTree cell : pool.cells) {
          unbound.get(pool.chain)[cell.level] += cell.twin == null ? 1 : 0;
          check(pool.pinnedId == null || cell.twin != null, "a pinned cell stays bound");
          checkVirtual(cell, tenant, pool.pinnedId != null);
        }
      }
    }
    for (CellChain chain : cluster.chains()) {
      long[] whole = new long[chain.type.level() + 2];
      chain.tops.forEach(top -> checkPhysical(chain, top, false, whole));
      // Counted from the trees, not by the chain's own sums.
      long left = 0;
      for (int level = chain.type.level(); level >= 0; level--) {
        check(whole[level] == chain.listed(level).size(), "only whole free cells are listed");
        left += whole[level] - unbound.get(chain)[level];
        check(left >= 0, "every unbound cell can be bound");
        left *= chain.type.at(level).children();
      }
    }
  }

  private static void checkVirtual(CellTree cell, String tenant, boolean pinnedTop) {
    boolean used = cell.devices.stream().anyMatch(device -> device.owner() != null);
    check((cell.twin != null) == (used || pinnedTop), "a cell is bound just while it is used");
    if (cell.twin != null) {
      check(
          cell.equals(cell.twin.twin) && cell.type.equals(cell.twin.type),
          "bindings are one to one");
      check(
          cell.parent == null || cell.parent.twin.equals(cell.twin.parent),
          "bindings keep the shape");
      check(
          cell.owner() == null || cell.owner().tenant().equals(tenant),
          "tenants stay in their cells");
    }
    cell.children.forEach(child -> checkVirtual(child, tenant, false));
  }

  private static void checkPhysical(CellChain chain, CellTree cell, boolean covered, long[] whole) {
    boolean free = !covered && nothingBound(cell);
    whole[cell.level] += free ? 1 : 0;
    check(chain.listed(cell.level).contains(cell) == free, "free buddies are merged");
    check(!covered || cell.twin == null || cell.twin.parent != null, "owned cells do not overlap");
    check(
        cell.borrowedDevices
            == cell.devices.stream()
                .filter(each -> each.running != null && !each.running.guaranteed())
                .count(),
        "borrowed devices are counted");
    for (GangRequest gang : Arrays.asList(cell.running, cell.reserved)) {
      check(
          gang == null || !gang.guaranteed() || cell.twin != null, "guaranteed devices are bound");
    }
    cell.children.forEach(
        child -> checkPhysical(chain, child, covered || free || cell.twin != null, whole));
  }

  private static boolean nothingBound(CellTree cell) {
    return cell.twin == null && cell.children.stream().allMatch(Invariants::nothingBound);
  }
}
