/** Forecasts of measured series, with their errors. Nothing here is safe for several threads. */
@NullMarked
package dev.edgewise.learning.forecast;

import org.jspecify.annotations.NullMarked;
