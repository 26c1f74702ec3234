/** Replays the utilisation of VMs under the consolidation policies. */
@NullMarked
package dev.edgewise.loadtests.vms;

import org.jspecify.annotations.NullMarked;
