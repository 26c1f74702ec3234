/** Writing results to files and terminals. */
@NullMarked
package dev.edgewise.loadtests.output;

import org.jspecify.annotations.NullMarked;
