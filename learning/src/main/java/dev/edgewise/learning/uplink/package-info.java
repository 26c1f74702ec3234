/** Uplink scheduling at pico stations that share a macro station's joint detection. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.learning.uplink;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
