/** Real node processes on this machine, for the demo and for tests. */
@NullMarked
package dev.edgewise.loadtests.fleet;

import org.jspecify.annotations.NullMarked;
