package dev.edgewise.node.protocol;

/** Copies a run's log to this node, from a worker that will not stay. */
public interface LogKeeper {
  /** Calls back on the node's loop, also if the copy had to stop short. */
  void keep(RunAt run, Runnable done);
}
