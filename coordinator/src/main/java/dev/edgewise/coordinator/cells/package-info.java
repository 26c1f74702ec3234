/** Reads HiveD's configuration of hardware and tenants. */
@NullMarked
package dev.edgewise.coordinator.cells;

import org.jspecify.annotations.NullMarked;
