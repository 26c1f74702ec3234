/** Gang traces and their replay. */
@NullMarked
package dev.edgewise.loadtests.gangs;

import org.jspecify.annotations.NullMarked;
