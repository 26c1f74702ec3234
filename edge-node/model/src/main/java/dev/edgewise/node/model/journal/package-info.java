/** What a node writes to its journal, and reads back at its start. */
@NullMarked
package dev.edgewise.node.model.journal;

import org.jspecify.annotations.NullMarked;
