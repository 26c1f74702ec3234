/** What hindsight could achieve: the exact optimum, and a certified lower bound on it. */
@NullMarked
package dev.edgewise.algorithms.ondisc.offline;

import org.jspecify.annotations.NullMarked;
