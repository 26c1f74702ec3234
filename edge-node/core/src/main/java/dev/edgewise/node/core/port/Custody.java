package dev.edgewise.node.core.port;

import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.run.RunId;
import java.util.List;
import java.util.Optional;

/** What a home must know of its standby, and of who owns its jobs. All calls are on the loop. */
public interface Custody {
  /** Returns the owner epoch for a new run, or 0 if this home keeps one copy only. */
  long epoch();

  /** Returns whether a worker would take this home's word on the run. */
  boolean owns(RunId run);

  /** Returns whether a standby may have taken over the jobs that this home had until lately. */
  boolean isInDoubt();

  /** Returns whether a write is durable only once the standby has it too. */
  boolean writesWait();

  /** Returns how many nodes hold the job of that key. */
  int copiesOf(long key);

  /** Says why a new job could not get a second copy now, if so. */
  Optional<String> whyOneCopy();

  /** Answers once the standby has all that is durable here, or refuses if that takes too long. */
  void awaitCopy(Reply<Boolean> copied);

  /**
   * Call it before a write that adds a job or names files. The standby fetches those, and if it has
   * fallen silent the home settles that first. It calls back whatever comes of either.
   */
  void prepare(List<StoredFile> files, Runnable done);
}
