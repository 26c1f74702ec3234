package dev.edgewise.node.worker;

import dev.edgewise.node.protocol.Outcome;
import dev.edgewise.node.protocol.RunId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A worker's part of the journal: the runs that it started and their homes have yet to release. No
 * call blocks, and writes are tried until the disk takes them.
 */
public interface RunStore {
  /** A stored run. It has no outcome if the node stopped while it ran. */
  record StoredRun(RunId run, @Nullable Outcome outcome) {}

  /** Calls back on the node's loop once durable. Only then may the run start. */
  void started(RunId run, Runnable durable);

  void finished(RunId run, Outcome outcome);

  void forget(RunId run);

  /** Says what is wrong with the disk, while writes are failing. */
  Optional<String> failure();
}
