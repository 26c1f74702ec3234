package dev.edgewise.benchmarks.peers;

import dev.edgewise.loadtests.load.LoadTarget;
import java.util.List;

/** A running scheduler. Each is given the same number of slots. */
interface ComparedScheduler extends AutoCloseable {
  int NODES = 3;

  LoadTarget target(Work work);

  /** Returns its processes, apart from the client. */
  List<ProcessHandle> processes();

  @Override
  void close();
}
