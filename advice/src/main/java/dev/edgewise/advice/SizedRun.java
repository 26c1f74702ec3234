package dev.edgewise.advice;

import dev.edgewise.learning.advice.Run;

/** A run, and the size of its input in any one unit. It is 1 in a table that gives no sizes. */
public record SizedRun(Run run, double size) {}
