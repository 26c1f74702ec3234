/** Prints tables and figures, and writes the files that a user asks for. */
@NullMarked
package dev.edgewise.tables.output;

import org.jspecify.annotations.NullMarked;
