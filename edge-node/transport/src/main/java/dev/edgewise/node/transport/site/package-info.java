/** The nodes of one LAN: Hazelcast membership, the board, and the clustered event bus. */
@NullMarked
package dev.edgewise.node.transport.site;

import org.jspecify.annotations.NullMarked;
