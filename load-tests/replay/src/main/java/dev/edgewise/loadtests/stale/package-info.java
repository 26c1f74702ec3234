/** Replays jobs among homes that know only what live nodes do: old summaries and forecasts. */
@NullMarked
package dev.edgewise.loadtests.stale;

import org.jspecify.annotations.NullMarked;
