package dev.edgewise.benchmarks.peers;

import dev.edgewise.loadtests.load.Subject;

/** A running scheduler. Each is given the same number of slots. */
interface Contender extends AutoCloseable {
  int NODES = 3;

  Subject subject(Work work);

  @Override
  void close();
}
