package dev.edgewise.node.core.port;

import dev.edgewise.node.model.run.RunLocation;

/** Copies a run's log to this node, from a worker that will not stay. */
public interface LogCollector {
  /** Calls back on the node's loop, also if the copy had to stop short. */
  void keep(RunLocation run, Runnable done);
}
