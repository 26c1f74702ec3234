package dev.edgewise.api.internal;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.ScheduleNames;
import java.util.Optional;

/** Makes one job for each node out of one description. */
public final class EveryNode {
  /** The tag that holds the id under which they were sent. */
  public static final String TAG = "every-node";

  private static final int MAX_ID_LENGTH = 64;

  private EveryNode() {}

  /** Refuses a job that cannot be tied to one node. */
  public static JobSpec check(JobSpec job) {
    if (job.worldSize() > 1 || job.tune() != null || job.hasTasks()) {
      throw new IllegalArgumentException("a job for every node takes no workers, tune or array");
    }
    if (Boolean.FALSE.equals(job.journal())) {
      throw new IllegalArgumentException("a job for every node cannot waive the journal");
    }
    return job;
  }

  /** Checks a job that is submitted by itself, and tags it so that its copies can be selected. */
  public static JobSpec tagged(JobSpec job) {
    // This leaves room for a node's name in the ids of the copies.
    if (job.id() == null || job.id().length() > MAX_ID_LENGTH) {
      throw new IllegalArgumentException(
          "a job for every node needs an id of at most " + MAX_ID_LENGTH + " characters");
    }
    return check(job).toBuilder().tag(TAG, job.id()).build();
  }

  /** Returns one node's copy of a job that has an id. */
  public static JobSpec copyFor(String node, JobSpec job) {
    return job.toBuilder().id(job.id() + "." + node).require("node", node).build();
  }

  /** Returns the node of a job that is such a copy, sent by itself or by a schedule. */
  public static Optional<String> nodeOf(JobSpec job) {
    return Optional.ofNullable(job.requires().get("node"))
        .filter(node -> String.valueOf(job.id()).endsWith("." + node))
        .filter(node -> job.tags().containsKey(TAG) || job.tags().containsKey(ScheduleNames.TAG));
  }
}
