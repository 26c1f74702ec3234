/** Turns finished jobs into an instance for replay. */
@NullMarked
package dev.edgewise.node.server.export;

import org.jspecify.annotations.NullMarked;
