package dev.edgewise.node.core;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.api.internal.Pipeline;
import dev.edgewise.node.core.home.Accepted;
import dev.edgewise.node.core.port.Reply;
import java.util.List;
import java.util.Optional;

/** How jobs enter a node. On the node's loop. */
public interface JobIntake {
  void submit(String tenant, JobSpec job, Reply<Accepted> reply);

  /** Accepts all of its jobs or none. Those that were accepted before are repeats. */
  void submit(String tenant, Pipeline pipeline, Reply<List<Accepted>> reply);

  /** Checks it, and says where its jobs would go now. Nothing is accepted. */
  void plan(String tenant, Pipeline pipeline, Reply<Pipeline.Plan> reply);

  /** Finds what was accepted under an id, also if another home has it by now. */
  void earlierSpec(String tenant, String id, Reply<Optional<JobSpec>> reply);

  /** Returns how the slots would share a batch, given as one part that has all its units. */
  List<Batch.Share> split(String tenant, JobSpec whole, long units);

  /** Says why new jobs are refused for now, a full queue aside. */
  Optional<String> obstacle();
}
