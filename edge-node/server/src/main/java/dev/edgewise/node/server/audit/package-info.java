/** Records who did what at this node, and reads that from the whole fleet. */
@NullMarked
package dev.edgewise.node.server.audit;

import org.jspecify.annotations.NullMarked;
