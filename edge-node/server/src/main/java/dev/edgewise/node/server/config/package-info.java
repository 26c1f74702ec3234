/** A node's settings. */
@NullMarked
package dev.edgewise.node.server.config;

import org.jspecify.annotations.NullMarked;
