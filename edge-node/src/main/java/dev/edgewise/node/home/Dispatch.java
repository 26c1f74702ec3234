package dev.edgewise.node.home;

/** A job, for as long as one run is its current one. */
record Dispatch(OpenJob job, Stage.Dispatched out) {
  boolean isCurrent() {
    return job.isCurrent(out.run());
  }
}
