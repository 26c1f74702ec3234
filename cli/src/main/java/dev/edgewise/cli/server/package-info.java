/** The commands that run a node, or work on its data directory. */
@NullMarked
package dev.edgewise.cli.server;

import org.jspecify.annotations.NullMarked;
