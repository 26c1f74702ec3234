/** Carries envelopes between nodes, by the site's bus or by a link. */
@NullMarked
package dev.edgewise.node.transport;

import org.jspecify.annotations.NullMarked;
