package dev.edgewise.algorithms.ondisc.internal;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** Finds the tenants that keep from others what no pause can free. Only they run up a debt. */
final class Blocking {
  private Blocking() {}

  /** Sets {@link TenantQueue#blocksOthers} for a plan that leaves this much free. */
  static void mark(Collection<? extends TenantQueue<?>> tenants, Resources free) {
    if (tenants.size() < 2 || tenants.stream().allMatch(TenantQueue::holdsNothing)) {
      tenants.forEach(tenant -> tenant.blocksOthers = false);
      return;
    }
    Resources all = tenants.stream().map(TenantQueue::held).reduce(free, Resources::plus);
    Set<String> wantCores = new HashSet<>();
    Set<String> wantGpus = new HashSet<>();
    Set<String> wantMemory = new HashSet<>();
    for (TenantQueue<?> tenant : tenants) {
      // A job that waits for its own tenant's holdings loses nothing to the others.
      Resources reachable = all.minus(tenant.held());
      for (Resources claim : tenant.claims().filter(each -> each.fitsIn(reachable)).toList()) {
        wantCores.add(tenant.name);
        if (claim.gpus() > Math.max(0, free.gpus())) {
          wantGpus.add(tenant.name);
        }
        if (claim.memory() > Math.max(0, free.memory())) {
          wantMemory.add(tenant.name);
        }
      }
    }
    for (TenantQueue<?> tenant : tenants) {
      Resources held = tenant.held();
      tenant.blocksOthers =
          (held.cpus() > 0 && hasOther(wantCores, tenant))
              || (held.gpus() > 0 && hasOther(wantGpus, tenant))
              || (held.memory() > 0 && hasOther(wantMemory, tenant));
    }
  }

  private static boolean hasOther(Set<String> names, TenantQueue<?> tenant) {
    return names.size() > (names.contains(tenant.name) ? 1 : 0);
  }
}
