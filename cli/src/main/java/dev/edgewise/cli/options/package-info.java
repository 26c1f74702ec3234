/** Flags, checks and output that several commands share. */
@NullMarked
package dev.edgewise.cli.options;

import org.jspecify.annotations.NullMarked;
