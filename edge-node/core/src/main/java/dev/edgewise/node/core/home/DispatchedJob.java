package dev.edgewise.node.core.home;

import dev.edgewise.node.model.job.Stage;

/** A job, for as long as one run is its current one. */
record DispatchedJob(OpenJob job, Stage.Dispatched out) {
  boolean isCurrent() {
    return job.isCurrent(out.run());
  }
}
