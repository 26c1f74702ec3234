/** Online rules for a group of caches: when to relay, bypass or fetch, and what to evict. */
@NullMarked
package dev.edgewise.cache.policy;

import org.jspecify.annotations.NullMarked;
