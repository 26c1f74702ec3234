/** How the coordinator reaches its cloud tiers: the operator's commands, Nomad, and tuning. */
@NullMarked
package dev.edgewise.coordinator.cloud;

import org.jspecify.annotations.NullMarked;
