/** What a consolidation policy could gain from free moves, or from knowing the future. */
@NullMarked
package dev.edgewise.benchmarks.consolidation;

import org.jspecify.annotations.NullMarked;
