/** Uplink scheduling at pico stations that share a macro station's joint detection. */
@NullMarked
package dev.edgewise.learning.uplink;

import org.jspecify.annotations.NullMarked;
