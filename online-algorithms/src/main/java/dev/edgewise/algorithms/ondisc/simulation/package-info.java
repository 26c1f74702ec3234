/** Runs a dispatch policy on an instance, revealing each job only at its release. */
@NullMarked
package dev.edgewise.algorithms.ondisc.simulation;

import org.jspecify.annotations.NullMarked;
