/** What the best schedule of a known request sequence costs: exactly, or at least. */
@NullMarked
package dev.edgewise.cache.offline;

import org.jspecify.annotations.NullMarked;
