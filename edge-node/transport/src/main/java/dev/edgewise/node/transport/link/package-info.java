/** Mutual-TLS connections between sites, dialled from either end. */
@NullMarked
package dev.edgewise.node.transport.link;

import org.jspecify.annotations.NullMarked;
