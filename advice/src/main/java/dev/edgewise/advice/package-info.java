/** Reads tables of runs and prices, gives advice from them, and scores the searches. */
@NullMarked
package dev.edgewise.advice;

import org.jspecify.annotations.NullMarked;
