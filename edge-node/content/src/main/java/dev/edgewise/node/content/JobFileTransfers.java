package dev.edgewise.node.content;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.client.BoundedConcurrency;
import dev.edgewise.cache.store.ObjectId;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.support.Futures;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Moves jobs' inputs to their workers and their outputs home. On the node's loop. */
final class JobFileTransfers implements JobFiles {

  /**
   * A limit for each job, so that one with many files neither fills the queue nor holds up others.
   */
  private static final int COPIES_AT_ONCE = 4;

  private final String self;
  private final UrlAccess urls;
  private final Loop loop;
  private final InputLocations locations;
  private final StoredObjects objects;
  private final InputFiles inputs;
  private final TransferPool collecting;
  private final Map<ObjectId, Future<Boolean>> beingCopied = new HashMap<>();

  JobFileTransfers(
      Peers peers,
      Loop loop,
      InputLocations locations,
      StoredObjects objects,
      InputFiles inputs,
      TransferPool collecting) {
    this.self = peers.self().name();
    this.urls = new UrlAccess(peers);
    this.loop = loop;
    this.locations = locations;
    this.objects = objects;
    this.inputs = inputs;
    this.collecting = collecting;
  }

  @Override
  public Optional<EdgewiseException> objection(String tenant, JobSpec job) {

    for (ObjectId upload : InputLocations.uploadsOf(tenant, job.inputs()).toList()) {
      if (objects.size(upload).isEmpty()) {
        return Optional.of(
            new EdgewiseException(
                400,
                "%s has no object %s; upload it there first".formatted(self, upload.sha256())));
      }
    }
    return urls.objection(tenant, job).map(why -> new EdgewiseException(403, why));
  }

  @Override
  public void callEnded(String tenant, JobSpec call) {
    InputLocations.uploadsOf(tenant, call.inputs()).forEach(objects::demote);
  }

  @Override
  public void inherit(String from, List<StoredFile> kept, Reply<Boolean> durable) {
    answer(
        BoundedConcurrency.run(
            kept.stream().map(file -> new ObjectId(file.tenant(), file.sha256())).toList(),
            COPIES_AT_ONCE,
            object ->
                copyHere(object, from)
                    .recover(
                        failure ->
                            Refusals.of(failure).isRetryable()
                                ? Future.failedFuture(failure)
                                : Future.succeededFuture(false))),
        durable);
  }

  @Override
  public void standBy(String home, List<StoredFile> kept, Reply<Boolean> durable) {
    answer(BoundedConcurrency.run(kept, COPIES_AT_ONCE, file -> keepCopy(home, file)), durable);
  }

  private Future<Boolean> keepCopy(String home, StoredFile file) {
    ObjectId object = new ObjectId(file.tenant(), file.sha256());
    if (!file.isInput() && objects.contains(object)) {
      return Future.succeededFuture(true);
    }
    return copyHere(object, home)
        .onSuccess(
            copied -> {
              if (!file.isInput()) {
                objects.demote(object);
              }
            })
        .recover(
            failure -> {
              int status = Refusals.of(failure).status();
              boolean homeLacksIt = status == 404 || status == 502;
              return status == 503 || (file.isInput() && !homeLacksIt)
                  ? Future.failedFuture(failure)
                  : Future.succeededFuture(false);
            });
  }

  @Override
  public Outlook transferMicros(String tenant, JobSpec job, String home, NodeProfile worker) {
    return locations.transferMicros(tenant, job, home, worker);
  }

  @Override
  public Map<String, String> nearby(String tenant, JobSpec job, String worker) {
    return locations.nearby(tenant, job, worker);
  }

  @Override
  public void stage(Assignment assignment, Reply<Boolean> staged) {
    inputs.stage(assignment, staged);
  }

  @Override
  public void discard(Assignment assignment) {
    inputs.discard(assignment);
  }

  @Override
  public void collect(
      String worker, String tenant, List<JobOutput> outputs, Reply<Boolean> durable) {
    List<ObjectId> made = outputsOf(tenant, outputs).toList();
    Future<Void> copied =
        outputs.stream().mapToLong(JobOutput::size).sum() > objects.limitBytes()
            ? Future.failedFuture(
                new EdgewiseException(
                    413,
                    "there is no room for them (limits.objects): they are larger than all objects together may be"))
            : BoundedConcurrency.run(
                made,
                COPIES_AT_ONCE,
                object ->
                    copyHere(object, worker).onSuccess(here -> locations.madeAt(object, worker)));
    // If copying took long, the first outputs may have been dropped to make room for the last.
    answer(
        copied.compose(
            all ->
                made.stream().allMatch(object -> objects.size(object).isPresent())
                    ? Future.succeededFuture()
                    : Future.failedFuture(
                        new EdgewiseException(
                            429, "there is no room for all of them (limits.objects)"))),
        durable);
  }

  private void answer(Future<?> copies, Reply<Boolean> reply) {
    Future<Boolean> all = copies.map(true);
    all.onComplete(done -> loop.later(() -> Futures.forward(all, reply)));
  }

  private Future<Boolean> copyHere(ObjectId object, String from) {
    if (objects.size(object).isPresent()) {
      return Future.succeededFuture(true);
    }
    Future<Boolean> copy = beingCopied.get(object);
    if (copy == null) {
      copy = collecting.run(() -> objects.copyHere(new ContentSource.Stored(object, from)));
      beingCopied.put(object, copy);
    }
    return copy.andThen(done -> beingCopied.remove(object));
  }

  private static Stream<ObjectId> outputsOf(String tenant, List<JobOutput> outputs) {
    return outputs.stream().map(output -> new ObjectId(tenant, output.sha256()));
  }
}
