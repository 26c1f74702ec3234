/** The linear program that SPIN and its lower bound share. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.algorithms.spin.lp;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
