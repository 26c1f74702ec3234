/** Schedules, which submit a job at each of their times. */
@NullMarked
package dev.edgewise.node.core.schedule;

import org.jspecify.annotations.NullMarked;
