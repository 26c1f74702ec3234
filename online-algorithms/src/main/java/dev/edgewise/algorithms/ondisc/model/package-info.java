/** The job-dispatching problem as data: servers, jobs and their times in whole ticks. */
@API(status = API.Status.STABLE)
@NullMarked
package dev.edgewise.algorithms.ondisc.model;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
