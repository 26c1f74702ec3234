/** Checks what a node needs before, or while, it runs. */
@NullMarked
package dev.edgewise.node.server.doctor;

import org.jspecify.annotations.NullMarked;
