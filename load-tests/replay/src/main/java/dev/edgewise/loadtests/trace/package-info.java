/** What the readers of several kinds of trace share. */
@NullMarked
package dev.edgewise.loadtests.trace;

import org.jspecify.annotations.NullMarked;
