package dev.edgewise.loadtests.tenants;

import dev.edgewise.algorithms.hived.Allocator;
import dev.edgewise.algorithms.hived.Baseline;
import dev.edgewise.algorithms.hived.CellAllocator;
import dev.edgewise.algorithms.hived.Layout;

/** The ways to share hardware that replay compares. */
public enum TenantPolicy {
  HIVED,
  QUOTA;

  Allocator create(Layout layout) {
    return this == QUOTA ? Baseline.quota(layout) : healthy(layout);
  }

  static CellAllocator healthy(Layout layout) {
    CellAllocator cells = new CellAllocator(layout);
    layout.nodes().forEach(node -> cells.setHealthy(node, true));
    return cells;
  }
}
