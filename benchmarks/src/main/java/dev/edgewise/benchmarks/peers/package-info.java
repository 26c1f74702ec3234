/** Edgewise beside other schedulers, on the same work. {@code benchmarks/peers} starts it. */
@NullMarked
package dev.edgewise.benchmarks.peers;

import org.jspecify.annotations.NullMarked;
