/** What the parts that write files have in common. */
@NullMarked
package dev.edgewise.node.disk;

import org.jspecify.annotations.NullMarked;
