/** Replays tenants' gangs on shared hardware, and on private clusters of the same shapes. */
@NullMarked
package dev.edgewise.loadtests.tenants;

import org.jspecify.annotations.NullMarked;
