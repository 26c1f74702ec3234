/** Cloud tiers: cloud offers, budgets and leases, and the two back ends. */
@NullMarked
package dev.edgewise.coordinator.cloud;

import org.jspecify.annotations.NullMarked;
