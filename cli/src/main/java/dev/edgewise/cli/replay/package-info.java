/** One command for each kind of replay. */
@NullMarked
package dev.edgewise.cli.replay;

import org.jspecify.annotations.NullMarked;
