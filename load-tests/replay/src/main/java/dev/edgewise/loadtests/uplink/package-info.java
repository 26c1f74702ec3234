/** Replay and emulation of pico stations, from scenarios and recorded channels. */
@NullMarked
package dev.edgewise.loadtests.uplink;

import org.jspecify.annotations.NullMarked;
