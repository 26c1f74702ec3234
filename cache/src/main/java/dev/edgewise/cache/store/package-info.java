/** What a node keeps on its disk: cached chunks, and the objects whose origin it is. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.cache.store;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
