/** Mutual-TLS connections between sites, dialled from either end. */
@NullMarked
package dev.edgewise.node.link;

import org.jspecify.annotations.NullMarked;
