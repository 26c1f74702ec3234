package dev.edgewise.node.server.service;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.node.core.JobIntake;
import dev.edgewise.node.core.home.Accepted;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.support.Futures;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Turns a batch into jobs. Its first part is stored before the rest, and fixes the split. */
public final class BatchService {
  private final JobIntake intake;
  private final JobService jobs;

  public BatchService(JobIntake intake, JobService jobs) {
    this.intake = intake;
    this.jobs = jobs;
  }

  /** After a failure some parts may exist, and sending the batch again adds the others. */
  public Future<List<Accepted>> submit(Caller caller, Batch batch) {
    return attempt(caller, batch)
        // The same batch, sent twice at once, may have stored another split, which then holds.
        .recover(
            failure ->
                Refusals.hasStatus(failure, 409)
                    ? attempt(caller, batch)
                    : Future.failedFuture(failure));
  }

  private Future<List<Accepted>> attempt(Caller caller, Batch batch) {
    return Futures.<Optional<JobSpec>>of(
            reply -> intake.earlierSpec(caller.tenant(), batch.partId(0), reply))
        .map(
            first -> first.isPresent() ? earlierSplit(batch, first.get()) : newSplit(caller, batch))
        .compose(shares -> submitParts(caller, batch.parts(shares)));
  }

  private static List<Batch.Share> earlierSplit(Batch batch, JobSpec firstPart) {
    return batch
        .splitIn(firstPart)
        .orElseThrow(
            () ->
                new EdgewiseException(
                    409,
                    "the id '%s' belongs to a job with other content; choose another id"
                        .formatted(firstPart.id())));
  }

  private List<Batch.Share> newSplit(Caller caller, Batch batch) {
    List<Batch.Share> shares = intake.split(caller.tenant(), batch.whole(), batch.units());
    if (shares.isEmpty()) {
      throw new EdgewiseException(
          503, "no node can take a part of this batch now; 'edgewise nodes' lists them");
    }
    return shares;
  }

  private Future<List<Accepted>> submitParts(Caller caller, List<JobSpec> parts) {

    return jobs.submit(caller, parts.get(0))
        .compose(
            first -> {
              List<Future<Accepted>> all = new ArrayList<>();
              all.add(Future.succeededFuture(first));
              parts.stream().skip(1).forEach(part -> all.add(jobs.submit(caller, part)));
              return Future.join(all).map(done -> all.stream().map(Future::result).toList());
            });
  }
}
