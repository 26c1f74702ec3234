/** The linear program that SPIN and its lower bound share. */
@NullMarked
package dev.edgewise.algorithms.spin.lp;

import org.jspecify.annotations.NullMarked;
