/** What a node keeps on its disk: cached chunks, and the objects whose origin it is. */
@NullMarked
package dev.edgewise.cache.store;

import org.jspecify.annotations.NullMarked;
