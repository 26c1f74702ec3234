/** Who may ask what. */
@NullMarked
package dev.edgewise.node.access;

import org.jspecify.annotations.NullMarked;
