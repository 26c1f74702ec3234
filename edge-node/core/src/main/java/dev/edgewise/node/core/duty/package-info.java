/** The coordinator's duties, as they pass between it and its standbys. */
@NullMarked
package dev.edgewise.node.core.duty;

import org.jspecify.annotations.NullMarked;
