package dev.edgewise.node.drivers;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.RunId;

/** What to run, and on what terms. */
record TaskContext(
    Assignment assignment,
    LocalDriver.Settings settings,
    Workspaces workspaces,
    Confinement confinement) {
  RunId run() {
    return assignment.run();
  }

  JobSpec spec() {
    return assignment.spec();
  }

  int attempt() {
    return assignment.attempt();
  }

  String jobId() {
    return requireNonNull(spec().id(), "a dispatched job has an id");
  }
}
