/** Runs a dispatch policy on an instance, revealing each job only at its release. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.algorithms.ondisc.simulation;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
