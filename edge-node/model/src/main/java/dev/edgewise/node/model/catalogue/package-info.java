/** Named things of a tenant's, of which every node has a copy. */
@NullMarked
package dev.edgewise.node.model.catalogue;

import org.jspecify.annotations.NullMarked;
