/** The node's durable state: SQLite, one writer thread, group commit. */
@NullMarked
package dev.edgewise.node.journal;

import org.jspecify.annotations.NullMarked;
