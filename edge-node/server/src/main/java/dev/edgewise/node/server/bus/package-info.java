/** The node's addresses on the event bus, and its TCP bridge. */
@NullMarked
package dev.edgewise.node.server.bus;

import org.jspecify.annotations.NullMarked;
