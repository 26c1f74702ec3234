/** A node as the place where attempts queue and run. */
@NullMarked
package dev.edgewise.node.core.worker;

import org.jspecify.annotations.NullMarked;
