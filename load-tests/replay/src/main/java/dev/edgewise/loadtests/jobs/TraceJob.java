package dev.edgewise.loadtests.jobs;

import dev.edgewise.loadtests.trace.Earliest;

/** A job as a trace records it: when it came and how long it ran. */
public record TraceJob(String id, double arrivalSeconds, double runSeconds) {
  /** Offers it if it ran for some time, and otherwise counts it as skipped. */
  void addTo(Earliest<TraceJob> jobs) {
    if (runSeconds > 0) {
      jobs.offer(this, arrivalSeconds);
    } else {
      jobs.skip(runSeconds == 0 ? "run time is zero" : "run time is unknown or negative");
    }
  }
}
