/** Readers of series that are sampled at a fixed period. */
@NullMarked
package dev.edgewise.loadtests.series;

import org.jspecify.annotations.NullMarked;
