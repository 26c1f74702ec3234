/** The event-bus door, and its TCP bridge. */
@NullMarked
package dev.edgewise.node.bus;

import org.jspecify.annotations.NullMarked;
