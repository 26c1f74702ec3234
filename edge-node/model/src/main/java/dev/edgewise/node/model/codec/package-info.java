/** The binary form of all that nodes tell each other and journal. */
@NullMarked
package dev.edgewise.node.model.codec;

import org.jspecify.annotations.NullMarked;
