/** Functions: their definitions on every node, and their instances on this one. */
@NullMarked
package dev.edgewise.node.core.function;

import org.jspecify.annotations.NullMarked;
