/** Checks what a node needs before, or while, it runs. */
@NullMarked
package dev.edgewise.node.doctor;

import org.jspecify.annotations.NullMarked;
