package dev.edgewise.node.content;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.cache.store.ObjectId;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.home.OpenJob;
import dev.edgewise.node.home.Stage;
import dev.edgewise.node.protocol.Cargo;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.protocol.Order;
import dev.edgewise.node.protocol.Reply;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Moves jobs' inputs to their workers and their outputs home. On the node's loop. */
public final class Freight implements Cargo {
  private static final long EXPIRY_MICROS = 600_000_000;

  private final Surroundings around;
  private final Loop loop;
  private final Directory directory;
  private final ReadThrough cache;
  private final StoredObjects objects;
  private final InputFiles inputs;
  private final Transfers collecting;
  private final Map<ObjectId, Future<Boolean>> beingCopied = new HashMap<>();

  Freight(
      Surroundings around,
      Directory directory,
      ReadThrough cache,
      StoredObjects objects,
      InputFiles inputs,
      Transfers collecting) {
    this.around = around;
    this.loop = around.loop();
    this.directory = directory;
    this.cache = cache;
    this.objects = objects;
    this.inputs = inputs;
    this.collecting = collecting;
  }

  /** Says why a job could never get its inputs, if so. Its uploads count as used. */
  public Optional<EdgewiseException> objection(String tenant, JobSpec job) {
    Core core = around.core().get();
    String self = core.profile().name();
    for (ObjectId upload : uploadsOf(tenant, job).toList()) {
      if (objects.size(upload).isEmpty()) {
        return Optional.of(
            new EdgewiseException(
                400,
                "%s has no object %s; upload it there first".formatted(self, upload.sha256())));
      }
    }
    return core.profile()
        .origins()
        .firstRefused(job)
        .filter(
            url ->
                core.peers().all().stream()
                    .allMatch(peer -> peer.profile().origins().firstRefused(job).isPresent()))
        .map(url -> new EdgewiseException(403, url + " is not under any node's cache.origins"));
  }

  /** Copies what a draining home keeps for these jobs. What it has dropped is passed over. */
  public Future<?> inherit(String from, List<JobRecord> jobs) {
    return Future.join(
        jobs.stream()
            .flatMap(
                job ->
                    job.history().stage() instanceof Stage.Ended ended
                        ? outputsOf(job.tenant(), ended.outcome().outputs())
                        : uploadsOf(job.tenant(), job.spec()))
            .map(
                object ->
                    copyHere(object, from)
                        .recover(
                            failure ->
                                Refusals.of(failure).isRetryable()
                                    ? Future.failedFuture(failure)
                                    : Future.succeededFuture(false)))
            .toList());
  }

  @Override
  public Outlook transferMicros(String tenant, JobSpec job, String home, NodeProfile worker) {
    Outlook micros = Outlook.assumed(0);
    for (JobInput input : job.inputs()) {
      Source source = Source.of(input, tenant, home);
      micros = micros.plus(directory.transferMicros(source, cache.knownLength(source), worker));
    }
    return micros;
  }

  @Override
  public void stage(Order order, Reply<Boolean> staged) {
    inputs.stage(order, staged);
  }

  @Override
  public void discard(Order order) {
    inputs.discard(order);
  }

  @Override
  public void collect(
      String worker, String tenant, List<JobOutput> outputs, Reply<Boolean> durable) {
    Future.join(outputsOf(tenant, outputs).map(object -> copyHere(object, worker)).toList())
        .onComplete(
            done ->
                loop.later(
                    () -> {
                      if (done.succeeded()) {
                        durable.ok(true);
                      } else {
                        durable.refuse(Refusals.of(done.cause()));
                      }
                    }));
  }

  private Future<Boolean> copyHere(ObjectId object, String from) {
    if (objects.size(object).isPresent()) {
      return Future.succeededFuture(true);
    }
    Future<Boolean> copy = beingCopied.get(object);
    if (copy == null) {
      copy =
          collecting.submit(
              () -> {
                objects.copyHere(new Source.Stored(object, from));
                return true;
              });
      beingCopied.put(object, copy);
    }
    return copy.andThen(done -> beingCopied.remove(object));
  }

  /** The inputs of unfinished jobs, and the outputs that their homes have yet to collect. */
  static Set<String> inUse(Core core) {
    return Stream.concat(
            core.worker().holdings().unclaimedOutputs().map(JobOutput::sha256),
            core.home()
                .jobs()
                .newestBefore(Long.MAX_VALUE)
                .map(OpenJob::durable)
                .flatMap(job -> uploadsOf(job.tenant(), job.spec()))
                .map(ObjectId::sha256))
        .collect(Collectors.toSet());
  }

  void expireNowAndThen() {
    loop.after(EXPIRY_MICROS, this::expireNowAndThen);
    collecting.submit(
        () -> {
          objects.expire();
          return true;
        });
  }

  private static Stream<ObjectId> uploadsOf(String tenant, JobSpec job) {
    return job.inputs().stream()
        .filter(input -> input.url() == null)
        .map(input -> new ObjectId(tenant, requireNonNull(input.sha256())));
  }

  private static Stream<ObjectId> outputsOf(String tenant, List<JobOutput> outputs) {
    return outputs.stream().map(output -> new ObjectId(tenant, output.sha256()));
  }
}
