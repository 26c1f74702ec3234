/** A node as the place where attempts queue and run. Plain Java. */
@NullMarked
package dev.edgewise.node.worker;

import org.jspecify.annotations.NullMarked;
