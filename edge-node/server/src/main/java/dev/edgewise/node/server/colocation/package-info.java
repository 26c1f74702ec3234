/** Samples a node's use of its resources, and learns with its site which jobs go well together. */
@NullMarked
package dev.edgewise.node.server.colocation;

import org.jspecify.annotations.NullMarked;
