package dev.edgewise.node.execution;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.protocol.RunId;

/** What to run, as which attempt, and on what terms. */
record Assignment(RunId run, JobSpec spec, int attempt, LocalLauncher.Settings settings) {
  String jobId() {
    return requireNonNull(spec.id(), "a dispatched job has an id");
  }
}
