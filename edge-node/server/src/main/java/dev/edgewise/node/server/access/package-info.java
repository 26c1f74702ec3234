/** Who may ask what. */
@NullMarked
package dev.edgewise.node.server.access;

import org.jspecify.annotations.NullMarked;
