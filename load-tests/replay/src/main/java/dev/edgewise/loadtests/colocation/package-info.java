/** Replays co-location on job profiles, under an interference model of our own. */
@NullMarked
package dev.edgewise.loadtests.colocation;

import org.jspecify.annotations.NullMarked;
