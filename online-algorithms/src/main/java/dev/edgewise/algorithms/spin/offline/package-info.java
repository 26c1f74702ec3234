/** What needs true run times: simulation, the exact optimum and the certified bound. */
@NullMarked
package dev.edgewise.algorithms.spin.offline;

import org.jspecify.annotations.NullMarked;
