/** The searches' constants, and the regression that advice shares with them. Not public API. */
@NullMarked
package dev.edgewise.learning.advice.internal;

import org.jspecify.annotations.NullMarked;
