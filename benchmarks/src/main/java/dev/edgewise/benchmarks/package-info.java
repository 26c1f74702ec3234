/** Benchmarks of Edgewise alone. {@code benchmarks/run} starts them. */
@NullMarked
package dev.edgewise.benchmarks;

import org.jspecify.annotations.NullMarked;
