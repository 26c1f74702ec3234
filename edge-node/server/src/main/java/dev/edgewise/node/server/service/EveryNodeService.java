package dev.edgewise.node.server.service;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.EveryNode;
import dev.edgewise.node.core.home.Accepted;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.schedule.MatchingNodes;
import dev.edgewise.node.model.run.Sizes;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.support.Futures;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;

/** Submits a copy of a job for each node that could run it. */
public final class EveryNodeService {
  private static final int AT_ONCE = 64;

  /** The answer holds every copy. */
  private static final long MAX_BYTES = 16 << 20;

  /** The jobs by node, and the members that could not be asked whether they match. */
  public record Submitted(List<Accepted> jobs, List<String> unreachable) {}

  private final MatchingNodes nodes;
  private final JobService jobs;

  public EveryNodeService(MatchingNodes nodes, JobService jobs) {
    this.nodes = nodes;
    this.jobs = jobs;
  }

  /** After a failure some copies may exist, and sending the job again adds the others. */
  public Future<Submitted> submit(Caller caller, JobSpec typed) {
    JobSpec job = Refusals.ifMalformed(() -> EveryNode.tagged(typed));
    return Futures.<MatchingNodes.Found>of(reply -> nodes.find(job, reply::ok))
        .compose(
            found -> {
              check(job, found);
              return submit(caller, job, found.nodes(), new ArrayList<>())
                  .map(accepted -> new Submitted(accepted, found.unknown()));
            });
  }

  private static void check(JobSpec job, MatchingNodes.Found found) {
    if (found.nodes().isEmpty()) {
      throw found.unknown().isEmpty()
          ? new EdgewiseException(400, "no node could run this job; 'edgewise nodes' lists them")
          : new EdgewiseException(
              503,
              "no reachable node could run this job; no answer from "
                  + String.join(", ", found.unknown()));
    }
    if (Sizes.of(job) * found.nodes().size() > MAX_BYTES) {
      throw new EdgewiseException(
          413,
          "the copies for %d nodes would take more than %s; give the job its data as an input"
              .formatted(found.nodes().size(), new ByteSize(MAX_BYTES)));
    }
  }

  private Future<List<Accepted>> submit(
      Caller caller, JobSpec job, List<String> names, List<Accepted> soFar) {
    if (soFar.size() == names.size()) {
      return Future.succeededFuture(soFar);
    }
    List<Future<Accepted>> some =
        names.stream()
            .skip(soFar.size())
            .limit(AT_ONCE)
            .map(node -> jobs.submit(caller, EveryNode.copyFor(node, job)))
            .toList();
    return Future.join(some)
        .compose(
            done -> {
              some.forEach(each -> soFar.add(each.result()));
              return submit(caller, job, names, soFar);
            });
  }
}
