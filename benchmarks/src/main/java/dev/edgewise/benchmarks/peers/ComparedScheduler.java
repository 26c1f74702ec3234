package dev.edgewise.benchmarks.peers;

import dev.edgewise.loadtests.load.LoadTarget;
import java.util.List;

/** A running scheduler. Each is given the same number of slots. */
interface ComparedScheduler extends AutoCloseable {
  int NODES = 3;

  /**
   * Returns a target that runs each job as this work. Ask only for work that the scheduler is
   * compared on, since one that knows a single kind runs that whatever it is asked for.
   */
  LoadTarget target(Work work);

  /** Returns its processes, apart from the client. */
  List<ProcessHandle> processes();

  @Override
  void close();
}
