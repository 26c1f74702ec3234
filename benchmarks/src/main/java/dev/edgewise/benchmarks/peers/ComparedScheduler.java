package dev.edgewise.benchmarks.peers;

import dev.edgewise.loadtests.load.LoadTarget;

/** A running scheduler. Each is given the same number of slots. */
interface ComparedScheduler extends AutoCloseable {
  int NODES = 3;

  LoadTarget target(Work work);

  @Override
  void close();
}
