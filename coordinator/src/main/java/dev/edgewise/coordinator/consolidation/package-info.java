/** MadVM on the operator's own hosts: their reports, the plan, and carrying it out. */
@NullMarked
package dev.edgewise.coordinator.consolidation;

import org.jspecify.annotations.NullMarked;
