/** Forecasts of measured series, with their errors. Nothing here is safe for several threads. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.learning.forecast;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
