/** Runs attempts on this machine, as process groups or handler threads, and keeps their output. */
@NullMarked
package dev.edgewise.node.drivers;

import org.jspecify.annotations.NullMarked;
