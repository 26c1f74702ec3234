/** What a node knows of the others, and its ordered sessions with them. Plain Java. */
@NullMarked
package dev.edgewise.node.peers;

import org.jspecify.annotations.NullMarked;
