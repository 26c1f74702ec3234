package dev.edgewise.node.drivers;

import dev.edgewise.api.ByteSize;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.model.run.ResourceUsage;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A started command with all its processes. Every call blocks, and none is for the loop. */
sealed interface RunningCommand permits ProcessTree, Container {
  /** Returns standard output and standard error, merged. */
  InputStream output();

  /** Waits for the command itself. Its other processes may go on. */
  Driver.Ending awaitExit();

  /**
   * Stops its processes.
   *
   * @param stopped is called once they have, if they can be
   * @param wanted holds until the pause is withdrawn
   */
  void pause(Runnable stopped, BooleanSupplier wanted);

  void resume();

  /** Asks its processes to end, whether or not they are paused. */
  void terminate();

  void kill();

  /** Returns a program that kills its processes without the node's help. */
  Launch killer();

  boolean hasProcesses();

  /** Returns whether {@link #processes} is sure to include every process that it has started. */
  boolean containsAllDescendants();

  /** Returns the living processes that are known to be its. */
  List<Long> processes();

  /** Returns what it has used, as far as that can be seen now. */
  ResourceUsage usage();

  /** Returns how long it has stalled on processors and disks, if the kernel counts that. */
  Optional<ResourceUsage.Pressure> pressure();

  /**
   * Returns whether the kernel has killed one of its processes for lack of memory, given its limit.
   */
  boolean ranOutOfMemory(ByteSize limit);

  /** Returns whether it has met a limit of this many processes. */
  boolean ranOutOfProcesses(int limit);

  /** Removes what was made for it. Its processes have ended. */
  void remove();
}
