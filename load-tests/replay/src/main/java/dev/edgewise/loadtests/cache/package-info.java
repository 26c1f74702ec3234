/** Reads request traces and replays them under the caching policies. */
@NullMarked
package dev.edgewise.loadtests.cache;

import org.jspecify.annotations.NullMarked;
