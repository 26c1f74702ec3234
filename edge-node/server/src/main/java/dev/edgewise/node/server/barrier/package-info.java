/** What a gang's workers are given: their variables, and the superstep barrier. */
@NullMarked
package dev.edgewise.node.server.barrier;

import org.jspecify.annotations.NullMarked;
