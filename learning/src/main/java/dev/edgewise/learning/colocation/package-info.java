/** Mary, Hugo and Hugo*: learning which jobs run well side by side. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.learning.colocation;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
