/** Emulated base stations that a running node schedules. */
@NullMarked
package dev.edgewise.loadtests.stations;

import org.jspecify.annotations.NullMarked;
