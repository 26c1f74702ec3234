/** Scores the forecasters on recorded series. */
@NullMarked
package dev.edgewise.loadtests.forecast;

import org.jspecify.annotations.NullMarked;
