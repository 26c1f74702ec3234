/** What the best schedule of a known request sequence costs: exactly, or at least. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.cache.offline;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
