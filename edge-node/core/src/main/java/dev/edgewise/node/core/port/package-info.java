/** What the core needs of the world. Live nodes and the simulation implement these. */
@NullMarked
package dev.edgewise.node.core.port;

import org.jspecify.annotations.NullMarked;
