/** Online rules for a group of caches: when to relay, bypass or fetch, and what to evict. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.cache.policy;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
