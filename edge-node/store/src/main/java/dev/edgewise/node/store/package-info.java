/** The journal: SQLite, one writer thread, group commit. */
@NullMarked
package dev.edgewise.node.store;

import org.jspecify.annotations.NullMarked;
