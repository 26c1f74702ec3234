package dev.edgewise.node.server.service;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Pipeline;
import dev.edgewise.api.internal.Resubmission;
import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.node.core.NodeStatus;
import dev.edgewise.node.core.home.Accepted;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.job.StoredFile;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.support.Calls;
import dev.edgewise.node.support.Futures;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Passes on a submission that another node may have accepted, and takes those that are passed here.
 * One node decides whether it is new, so it makes one job wherever it is sent again. On the loop.
 */
public final class ResubmissionService {
  /** What it is built from. */
  public record Parts(
      Peers peers,
      Calls calls,
      NodeStatus status,
      JobFiles files,
      JobService jobs,
      PipelineService pipelines) {}

  private final Parts parts;
  private final Peers peers;
  private final Calls calls;
  private final String name;

  public ResubmissionService(Parts parts) {
    this.parts = parts;
    this.peers = parts.peers();
    this.calls = parts.calls();
    this.name = peers.self().name();
    calls.serve(Queries.Resubmit.class, this::take);
  }

  public Future<Queries.Submitted> pass(Caller caller, Resubmission again) {
    List<String> line = lineOfSuccession(again.sentTo());
    JobSpec first = again.specs().get(0);
    Queries.Resubmit query =
        new Queries.Resubmit(name, line, caller.actor(), again.specs(), again.pipeline() != null);
    return search(caller.tenant(), first, line)
        .compose(
            answers ->
                send(holder(first, line, answers).orElseGet(() -> decider(line, answers)), query))
        .recover(
            failure ->
                Future.failedFuture(
                    Refusals.hasStatus(failure, 503)
                        ? new EdgewiseException(
                            503,
                            "'%s' was first sent to %s, which may have accepted it, and cannot be passed on yet: %s"
                                .formatted(first.id(), again.sentTo(), failure.getMessage()))
                        : failure));
  }

  /** Returns the node and, while it is away, the one that took over from it, and so on. */
  private List<String> lineOfSuccession(String node) {
    Set<String> line = new LinkedHashSet<>();
    Optional<String> next = Optional.of(node);
    while (next.isPresent() && line.add(next.get())) {
      next = next.filter(peers::isTakenOver).flatMap(peers::successorOf);
    }
    return List.copyOf(line);
  }

  /** Asks every home, as a drain may have left the job with any. */
  private Future<List<Future<Queries.Found>>> search(
      String tenant, JobSpec job, List<String> line) {
    List<String> ids = idsOf(job, line);
    List<Future<Queries.Found>> answers =
        peers.homes().stream()
            .flatMap(home -> ids.stream().map(id -> find(home, tenant, id)))
            .toList();
    return Future.join(answers).otherwiseEmpty().map(answers);
  }

  /** Prefers the job that came from the first node to an equal one that is anywhere else. */
  private static Optional<String> holder(
      JobSpec job, List<String> line, List<Future<Queries.Found>> answers) {
    List<Queries.Found> found =
        answers.stream().filter(Future::succeeded).map(Future::result).toList();
    return Stream.of(
            found.stream()
                .filter(
                    each ->
                        each.job().home().equals(line.get(0)) && each.job().id().equals(job.id())),
            found.stream().filter(each -> each.formerHomes().contains(line.get(0))),
            // A successor accepted it, and the first node has come back since.
            found.stream().filter(each -> each.job().spec().equals(job)))
        .flatMap(some -> some)
        .findFirst()
        .map(each -> each.job().home());
  }

  /** Returns the node that may accept a job which no node in reach has. */
  private String decider(List<String> line, List<Future<Queries.Found>> answers) {
    String node = line.get(line.size() - 1);
    // It has come back from a takeover, and what it had before is with its successor.
    Optional<String> silent =
        peers.successorOf(node).filter(peers.homes()::contains).filter(peers::isDown);
    if (silent.isPresent()) {
      throw new EdgewiseException(503, silent.get() + ", which took over from it, is out of reach");
    }
    if (!peers.hasLeft(node)) {
      return node;
    }
    throw answers.stream()
            .allMatch(each -> each.succeeded() || Refusals.hasStatus(each.cause(), 404))
        ? submitAnew(node + " has drained and gone")
        : new EdgewiseException(
            503, node + " has drained, and a node that may be its heir is out of reach");
  }

  private Future<Queries.Submitted> send(String node, Queries.Resubmit query) {
    return peers.isOlderThan(Queries.Resubmit.PROTOCOL, node)
        ? Future.failedFuture(new EdgewiseException(503, node + " runs an older release"))
        : calls.ask(node, query);
  }

  private Future<Queries.Submitted> take(Queries.Resubmit query) {
    String tenant = query.by().tenant();
    List<Future<Queries.Found>> known =
        query.jobs().stream().map(job -> findHere(query, job)).toList();
    return Future.join(known)
        .transform(
            looked -> {
              if (looked.succeeded()) {
                return Future.succeededFuture(
                    new Queries.Submitted(
                        known.stream().map(each -> each.result().job()).toList(), false));
              }
              List<StoredFile> uploads =
                  query.jobs().stream()
                      .flatMap(job -> StoredFile.ofInputs(tenant, job.inputs()))
                      .toList();
              return Futures.<Boolean>of(
                      copied -> parts.files().inherit(query.from(), uploads, copied))
                  .compose(copied -> submit(query));
            });
  }

  /** Finds the job if it came here from a former home, under its own id or a new one. */
  private Future<Queries.Found> findHere(Queries.Resubmit query, JobSpec job) {
    Future<Queries.Found> found = Future.failedFuture("it has not come here");
    for (String id : idsOf(job, query.formerHomes())) {
      found =
          found.recover(
              none ->
                  find(name, query.by().tenant(), id)
                      .compose(
                          each ->
                              each.job().spec().withId(requireNonNull(job.id())).equals(job)
                                  ? Future.succeededFuture(each)
                                  : Future.failedFuture(none)));
    }
    return found;
  }

  private Future<Queries.Submitted> submit(Queries.Resubmit query) {
    Caller caller = new Caller(query.by());
    Future<List<Accepted>> accepted =
        query.together()
            ? parts.pipelines().submit(caller, new Pipeline(null, query.jobs()))
            : parts.jobs().submit(caller, query.jobs().get(0)).map(List::of);
    return accepted
        .map(
            all ->
                new Queries.Submitted(
                    all.stream().map(Accepted::job).toList(),
                    all.stream().anyMatch(Accepted::isNew)))
        .recover(
            failure -> {
              EdgewiseException refusal = Refusals.of(failure);
              // Only a drain rules out that this node will yet accept the first submission, so only
              // then may the client submit the job anew.
              boolean isDraining =
                  parts.status().report().load().intake() == NodeLoad.Intake.DRAINING;
              return Future.failedFuture(
                  isDraining && Failover.isClosed(refusal.status(), refusal.getMessage())
                      ? submitAnew(refusal.getMessage())
                      : refusal);
            });
  }

  private Future<Queries.Found> find(String home, String tenant, String id) {
    return calls.ask(home, new Queries.GetJob(tenant, id, Duration.ZERO));
  }

  /**
   * Returns the ids that the job may have now. Its own comes last: a job is renamed only when
   * another job at the new home has that id.
   */
  private static List<String> idsOf(JobSpec job, List<String> formerHomes) {
    String id = requireNonNull(job.id());
    return Stream.concat(
            formerHomes.stream().map(home -> JobRecord.renamed(id, home)), Stream.of(id))
        .toList();
  }

  private static EdgewiseException submitAnew(String why) {
    return new EdgewiseException(
        Failover.SUBMIT_ANEW, why + "; it does not have the job, so submit that anew");
  }
}
