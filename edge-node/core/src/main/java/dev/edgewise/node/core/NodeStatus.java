package dev.edgewise.node.core;

import dev.edgewise.node.core.worker.AttemptHistory;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.model.run.RunId;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a node holds and is doing. On the node's loop. */
public interface NodeStatus {
  /** Returns what it would publish now. */
  BoardEntry report();

  /** Returns how many jobs have their home here and are not final. */
  int unfinishedJobs();

  /** Returns how many tasks of this home's running arrays have yet to become jobs. */
  long tasksToCome();

  /** Returns whether a run is here, ended or not. */
  boolean holds(RunId run);

  boolean awaitsStart(RunId run);

  /** Returns the digests of the uploads and outputs that jobs still need here. */
  Set<String> objectsInUse();

  /** Returns the sorted kinds of the jobs that are using their slots. */
  List<String> runningKinds();

  /** Returns the attempts of the window that ends now. A null tenant means all. */
  AttemptHistory.Extract recentAttempts(@Nullable String tenant, Duration window, int limit);
}
