/** Packing VMs onto few hosts: MadVM, its baselines, and the optima that they are measured by. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.learning.consolidation;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
