/** The job-dispatching problem as data: servers, jobs and their times in whole ticks. */
@NullMarked
package dev.edgewise.algorithms.ondisc.model;

import org.jspecify.annotations.NullMarked;
