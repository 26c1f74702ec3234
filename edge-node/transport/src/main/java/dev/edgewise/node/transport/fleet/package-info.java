/** Whom a node belongs with: a fleet and its signed roster, or just its site. */
@NullMarked
package dev.edgewise.node.transport.fleet;

import org.jspecify.annotations.NullMarked;
