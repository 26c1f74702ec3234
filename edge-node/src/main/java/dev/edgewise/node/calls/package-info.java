/** Questions between nodes that change no schedule, and the envelope that all traffic shares. */
@NullMarked
package dev.edgewise.node.calls;

import org.jspecify.annotations.NullMarked;
