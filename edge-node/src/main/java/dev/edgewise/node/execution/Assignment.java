package dev.edgewise.node.execution;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.JobSpec;
import dev.edgewise.node.protocol.Order;
import dev.edgewise.node.protocol.RunId;

/** What to run, and on what terms. */
record Assignment(Order order, LocalLauncher.Settings settings, Workspaces workspaces) {
  RunId run() {
    return order.run();
  }

  JobSpec spec() {
    return order.spec();
  }

  int attempt() {
    return order.attempt();
  }

  String jobId() {
    return requireNonNull(spec().id(), "a dispatched job has an id");
  }
}
