/** What needs true run times: simulation, the exact optimum and the certified bound. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.algorithms.spin.offline;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
