package dev.edgewise.node.service;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.node.access.Caller;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.home.Submissions;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;

/** Turns a batch into jobs. Its first part is stored before the rest, and fixes the split. */
public final class Batches {
  private final Services services;

  public Batches(Services services) {
    this.services = services;
  }

  /** After a failure some parts may exist, and sending the batch again adds the others. */
  public Future<List<Submissions.Accepted>> submit(Caller caller, Batch batch) {
    return attempt(caller, batch)
        // A twin may have stored another split in the meantime, which then holds.
        .recover(
            failure ->
                Refusals.hasStatus(failure, 409)
                    ? attempt(caller, batch)
                    : Future.failedFuture(failure));
  }

  private Future<List<Submissions.Accepted>> attempt(Caller caller, Batch batch) {
    return services
        .jobs()
        .earlierSpec(caller, batch.partId(0))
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
    List<Batch.Share> shares =
        services.core().placer().split(caller.tenant(), batch.whole(), batch.units());
    if (shares.isEmpty()) {
      throw new EdgewiseException(
          503, "no node can take a part of this batch now; 'edgewise nodes' lists them");
    }
    return shares;
  }

  private Future<List<Submissions.Accepted>> submitParts(Caller caller, List<JobSpec> parts) {
    Jobs jobs = services.jobs();
    return jobs.submit(caller, parts.get(0))
        .compose(
            first -> {
              List<Future<Submissions.Accepted>> all = new ArrayList<>();
              all.add(Future.succeededFuture(first));
              parts.stream().skip(1).forEach(part -> all.add(jobs.submit(caller, part)));
              return Future.join(all).map(done -> all.stream().map(Future::result).toList());
            });
  }
}
