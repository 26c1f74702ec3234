/** Replays calls of functions on the policies that keep their instances warm. */
@NullMarked
package dev.edgewise.loadtests.functions;

import org.jspecify.annotations.NullMarked;
