/** What a node publishes about itself. */
@NullMarked
package dev.edgewise.node.model.node;

import org.jspecify.annotations.NullMarked;
