/** Packing VMs onto few hosts: MadVM, its baselines, and the optima that they are measured by. */
@NullMarked
package dev.edgewise.learning.consolidation;

import org.jspecify.annotations.NullMarked;
