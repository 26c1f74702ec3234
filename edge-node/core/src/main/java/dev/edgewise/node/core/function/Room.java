package dev.edgewise.node.core.function;

import java.util.List;

/**
 * What the worker's jobs and gangs leave for instances. Calls do not count: they run in instances.
 */
public interface Room {
  long memoryBytes();

  /** Returns GPUs as the node's settings number them. */
  List<Integer> gpus();
}
