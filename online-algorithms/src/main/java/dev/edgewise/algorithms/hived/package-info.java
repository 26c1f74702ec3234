/** HiveD: tenants share hardware as cells, so that none can fragment what another needs whole. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.algorithms.hived;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
