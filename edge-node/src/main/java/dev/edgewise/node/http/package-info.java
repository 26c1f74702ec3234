/** The HTTP door. */
@NullMarked
package dev.edgewise.node.http;

import org.jspecify.annotations.NullMarked;
