/** HiveD: tenants share hardware as cells, so that none can fragment what another needs whole. */
@NullMarked
package dev.edgewise.algorithms.hived;

import org.jspecify.annotations.NullMarked;
