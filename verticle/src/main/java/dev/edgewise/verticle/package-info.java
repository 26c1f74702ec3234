/** Runs a node inside another Vert.x application. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.verticle;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
