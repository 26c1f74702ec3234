/** What a node knows of the others, and its sessions and calls with them. */
@NullMarked
package dev.edgewise.node.core.peers;

import org.jspecify.annotations.NullMarked;
