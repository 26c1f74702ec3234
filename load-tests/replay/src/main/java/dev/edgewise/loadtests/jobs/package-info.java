/** Replays job traces: readers, the topology they are placed on, and the comparison of policies. */
@NullMarked
package dev.edgewise.loadtests.jobs;

import org.jspecify.annotations.NullMarked;
