/** A node's settings. */
@NullMarked
package dev.edgewise.node.config;

import org.jspecify.annotations.NullMarked;
