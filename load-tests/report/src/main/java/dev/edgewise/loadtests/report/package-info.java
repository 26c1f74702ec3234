/** A result as one self-contained HTML page. */
@NullMarked
package dev.edgewise.loadtests.report;

import org.jspecify.annotations.NullMarked;
