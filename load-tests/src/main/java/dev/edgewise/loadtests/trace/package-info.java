/** What every trace reader needs: files, lines, numbers, and errors that say where and why. */
@NullMarked
package dev.edgewise.loadtests.trace;

import org.jspecify.annotations.NullMarked;
