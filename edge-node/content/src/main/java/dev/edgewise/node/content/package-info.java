/**
 * Jobs' files and the live cache. Decisions and the directory live on the node's loop. Transfers
 * block on threads of their own, a chunk at a time, which is their back-pressure.
 */
@NullMarked
package dev.edgewise.node.content;

import org.jspecify.annotations.NullMarked;
