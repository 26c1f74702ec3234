/** Keeps every node's copies of the tenants' catalogues equal. */
@NullMarked
package dev.edgewise.node.core.catalogue;

import org.jspecify.annotations.NullMarked;
