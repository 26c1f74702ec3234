/** The messages between nodes. */
@NullMarked
package dev.edgewise.node.model.peer;

import org.jspecify.annotations.NullMarked;
