/** What nodes tell each other, and the ports through which the plain-Java core meets the world. */
@NullMarked
package dev.edgewise.node.protocol;

import org.jspecify.annotations.NullMarked;
