/**
 * Gang scheduling with SPIN and its baselines. {@link dev.edgewise.algorithms.spin.GangScheduler}
 * is the way in. Devices count from 0, and all times are in one unit of the host's choosing.
 */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.algorithms.spin;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
