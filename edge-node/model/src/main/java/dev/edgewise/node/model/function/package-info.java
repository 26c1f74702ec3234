/** Functions as nodes store them and tell each other of them. */
@NullMarked
package dev.edgewise.node.model.function;

import org.jspecify.annotations.NullMarked;
