package dev.edgewise.node.content;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.client.Lanes;
import dev.edgewise.api.internal.format.WebAddress;
import dev.edgewise.cache.store.ObjectId;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.node.AllowList;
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

  private static final int MAKERS_REMEMBERED = 20_000;
  private static final int SAMPLES_REMEMBERED = 64;

  /** For each job, so that a directory neither fills the queue of copies nor holds up others. */
  private static final int COPIES_AT_ONCE = 4;

  private final Peers peers;
  private final Loop loop;
  private final CacheDirectory directory;
  private final ReadThrough cache;
  private final StoredObjects objects;
  private final InputFiles inputs;
  private final TransferPool collecting;
  private final Map<ObjectId, Future<Boolean>> beingCopied = new HashMap<>();

  /** The worker that each output came from. It keeps its copy for as long as it has room. */
  private final Cache<ObjectId, String> makers =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MAKERS_REMEMBERED).build();

  /** By the identity of a list of inputs, which is quoted on one node after another. */
  private final Cache<List<JobInput>, InputSample> samples =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .weakKeys()
          .maximumSize(SAMPLES_REMEMBERED)
          .build();

  JobFileTransfers(
      Peers peers,
      Loop loop,
      CacheDirectory directory,
      ReadThrough cache,
      StoredObjects objects,
      InputFiles inputs,
      TransferPool collecting) {
    this.peers = peers;
    this.loop = loop;
    this.directory = directory;
    this.cache = cache;
    this.objects = objects;
    this.inputs = inputs;
    this.collecting = collecting;
  }

  @Override
  public Optional<EdgewiseException> objection(String tenant, JobSpec job) {
    String self = peers.self().name();
    for (ObjectId upload : uploadsOf(tenant, job.inputs()).toList()) {
      if (objects.size(upload).isEmpty()) {
        return Optional.of(
            new EdgewiseException(
                400,
                "%s has no object %s; upload it there first".formatted(self, upload.sha256())));
      }
    }
    return unreadableUrl(tenant, job).map(why -> new EdgewiseException(403, why));
  }

  private Optional<String> unreadableUrl(String tenant, JobSpec job) {
    List<NodeProfile> nodes =
        Stream.concat(Stream.of(peers.self()), peers.all().stream().map(Peer::profile)).toList();
    List<AllowList> allowing =
        nodes.stream()
            .map(NodeProfile::origins)
            .filter(origins -> origins.firstRefused(job).isEmpty())
            .toList();
    if (allowing.isEmpty()) {
      return peers
          .self()
          .origins()
          .firstRefused(job)
          .map(url -> url + " is not under any node's cache.origins");
    }
    List<WebAddress> guarded = AllowList.guardedUrls(job, nodes.stream());
    if (allowing.stream()
        .anyMatch(origins -> origins.firstWithoutCredentials(tenant, guarded).isEmpty())) {
      return Optional.empty();
    }
    return allowing
        .get(0)
        .firstWithoutCredentials(tenant, guarded)
        .map(
            url ->
                "no node has cache.credentials of the tenant %s for %s%s"
                    .formatted(
                        tenant,
                        url,
                        job.inputs().size() > 1 ? " and can read the job's other inputs" : ""));
  }

  @Override
  public void callEnded(String tenant, JobSpec call) {
    uploadsOf(tenant, call.inputs()).forEach(objects::demote);
  }

  @Override
  public void inherit(String from, List<StoredFile> kept, Reply<Boolean> durable) {
    answer(
        Lanes.run(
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
    answer(Lanes.run(kept, COPIES_AT_ONCE, file -> keepCopy(home, file)), durable);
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
    if (job.inputs().size() <= InputSample.MAX_PRICED) {
      return transferMicros(tenant, job.inputs(), home, worker);
    }
    InputSample sample =
        samples.get(
            job.inputs(),
            all ->
                InputSample.of(
                    all,
                    input ->
                        input.job() == null
                            ? cache.knownLength(ContentSource.of(input, tenant, home))
                            : 0));
    return transferMicros(tenant, sample.exact(), home, worker)
        .plus(transferMicros(tenant, sample.typical(), home, worker).times(sample.scale()));
  }

  private Outlook transferMicros(
      String tenant, List<JobInput> files, String home, NodeProfile worker) {
    Outlook micros = Outlook.assumed(0);
    Map<String, String> nearby = nearby(tenant, files, worker.name());
    for (JobInput input : files) {
      if (input.job() != null) {
        continue; // Nothing is known of it until it has been made.
      }
      ContentSource source =
          ContentSource.of(
                  input, tenant, nearby.getOrDefault(requireNonNullElse(input.sha256(), ""), home))
              .asReadBy(worker.origins());
      if (source instanceof ContentSource.Stored stored
          && worker.name().equals(peers.self().name())
          && objects.size(stored.object()).isPresent()) {
        continue;
      }
      micros = micros.plus(directory.transferMicros(source, cache.knownLength(source), worker));
    }
    return micros;
  }

  @Override
  public Map<String, String> nearby(String tenant, JobSpec job, String worker) {
    return nearby(tenant, job.inputs(), worker);
  }

  private Map<String, String> nearby(String tenant, List<JobInput> files, String worker) {
    if (files.isEmpty()) {
      return Map.of();
    }
    Optional<String> site = peers.profileOf(worker).map(NodeProfile::site);
    Map<String, String> byChecksum = new HashMap<>();
    uploadsOf(tenant, files)
        .forEach(
            object -> {
              String maker = makers.getIfPresent(object);
              if (maker == null) {
                return;
              }
              // Within its own site the home is as near, and is sure to have it.
              boolean nearer =
                  maker.equals(worker)
                      || (!site.equals(Optional.of(peers.self().site()))
                          && site.equals(peers.profileOf(maker).map(NodeProfile::site)));
              if (nearer && !peers.isDown(maker)) {
                byChecksum.put(object.sha256(), maker);
              }
            });
    return byChecksum;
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
            : Lanes.run(
                made,
                COPIES_AT_ONCE,
                object -> copyHere(object, worker).onSuccess(here -> makers.put(object, worker)));
    // If that took long, the first may have made room for the last.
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

  private static Stream<ObjectId> uploadsOf(String tenant, List<JobInput> files) {
    return files.stream()
        .filter(input -> input.url() == null && input.job() == null)
        .map(input -> new ObjectId(tenant, requireNonNull(input.sha256())));
  }

  private static Stream<ObjectId> outputsOf(String tenant, List<JobOutput> outputs) {
    return outputs.stream().map(output -> new ObjectId(tenant, output.sha256()));
  }
}
