/** How another module adds settings, routes, bus addresses and peer queries to a node. */
@NullMarked
package dev.edgewise.node.server.feature;

import org.jspecify.annotations.NullMarked;
