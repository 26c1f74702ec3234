package dev.edgewise.algorithms.ondisc.simulation;

/** The servers of an instance under one policy. */
interface Fleet {
  /** Runs until the job's release, and dispatches it. Jobs come in the order of their indexes. */
  void release(int job);

  void runToEnd();
}
