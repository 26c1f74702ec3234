/** The commands that put load on running nodes. */
@NullMarked
package dev.edgewise.cli.live;

import org.jspecify.annotations.NullMarked;
