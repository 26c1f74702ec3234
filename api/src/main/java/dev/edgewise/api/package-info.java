/** What programs use to submit jobs, follow them and supply handlers. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.api;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
