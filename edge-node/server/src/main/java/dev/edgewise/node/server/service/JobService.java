package dev.edgewise.node.server.service;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.api.internal.client.JobQuery;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.JobIntake;
import dev.edgewise.node.core.home.Accepted;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.server.audit.AuditTrail;
import dev.edgewise.node.support.Answers;
import dev.edgewise.node.support.Calls;
import dev.edgewise.node.support.Futures;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Every job that this node can reach: its own, and those of other homes, which it asks. */
public final class JobService {
  /** A remote wait is cut into slices, so that a home that dies is soon noticed. */
  private static final Duration REMOTE_HOLD = Duration.ofSeconds(2);

  private final JobIntake intake;
  private final Peers peers;
  private final Calls calls;
  private final Loop loop;
  private final AuditTrail audit;
  private final String name;

  public JobService(JobIntake intake, Peers peers, Calls calls, Loop loop, AuditTrail audit) {
    this.intake = intake;
    this.peers = peers;
    this.calls = calls;
    this.loop = loop;
    this.audit = audit;
    this.name = peers.self().name();
  }

  /** With a hold, the answer comes when the job is final or that time is up. */
  public Future<Accepted> submit(Caller caller, JobSpec spec, @Nullable Duration hold) {
    Future<Accepted> accepted = submit(caller, spec);
    // The job is accepted whatever becomes of the wait, and the answer must say so.
    return hold == null
        ? accepted
        : accepted.compose(
            first ->
                get(caller, new JobQuery(first.job().id(), name, null, hold))
                    .map(later -> new Accepted(later.job(), first.isNew()))
                    .otherwise(first));
  }

  /**
   * Submits a call, and answers when it is final or the time is up.
   *
   * @param abandoned holds once nobody is waiting any more
   */
  public Future<Queries.Found> call(
      Caller caller, JobSpec spec, Duration wait, BooleanSupplier abandoned) {
    long beganMicros = loop.nowMicros();
    return submit(caller, spec)
        .compose(accepted -> await(accepted.job(), beganMicros, wait, abandoned));
  }

  /** Like {@link #call}, for one that has been accepted. */
  public Future<Queries.Found> await(Job call, Duration wait, BooleanSupplier abandoned) {
    return await(call, loop.nowMicros(), wait, abandoned);
  }

  private Future<Queries.Found> await(
      Job job, long beganMicros, Duration wait, BooleanSupplier abandoned) {
    Duration left = wait.minus(Durations.ofMicros(loop.nowMicros() - beganMicros));
    Duration hold = left.isNegative() ? Duration.ZERO : Collections.min(List.of(left, REMOTE_HOLD));
    return again(job, hold)
        .compose(
            found ->
                found.job().state().isFinal() || hold.isZero() || abandoned.getAsBoolean()
                    ? Future.succeededFuture(found)
                    : await(found.job(), beganMicros, wait, abandoned));
  }

  Future<Accepted> submit(Caller caller, JobSpec spec) {
    return Futures.<Accepted>of(reply -> intake.submit(caller.tenant(), spec, reply))
        .andThen(
            done -> {
              if (done.succeeded() && done.result().isNew()) {
                record(caller, AuditAction.JOB_SUBMIT, done.result().job());
              }
            })
        .compose(
            accepted ->
                accepted.job().home().equals(name)
                    ? Future.succeededFuture(accepted)
                    : fromHeir(accepted.job()));
  }

  /** Answers a job that is sent again after this node has handed it over. */
  private Future<Accepted> fromHeir(Job moved) {
    return askHome(name, new Queries.GetJob(moved.tenant(), moved.id(), Duration.ZERO))
        .map(found -> new Accepted(found.job(), false))
        .recover(
            failure ->
                Future.failedFuture(
                    new EdgewiseException(
                        503,
                        "the job '%s' was accepted and handed to %s, and no node in reach has it now"
                            .formatted(moved.id(), moved.home()))));
  }

  public Future<Queries.Found> get(Caller caller, JobQuery query) {
    long deadlineMicros = loop.nowMicros() + Durations.toMicros(query.boundedWait());
    return locate(caller, query, query.boundedWait())
        .compose(found -> waitUntil(deadlineMicros, found));
  }

  public Future<Job> cancel(Caller caller, JobQuery query) {
    return locate(caller, query, Duration.ZERO)
        .map(Queries.Found::job)
        .compose(job -> cancel(caller, job));
  }

  public Future<Explanation> explain(Caller caller, JobQuery query) {
    return locate(caller, query, Duration.ZERO)
        .map(Queries.Found::job)
        .compose(job -> calls.ask(job.home(), new Queries.ExplainJob(job.tenant(), job.id())));
  }

  /** Asks a job's home again, which holds the answer for a while unless the job is final. */
  Future<Queries.Found> again(Job job, Duration hold) {
    return askHome(job.home(), new Queries.GetJob(job.tenant(), job.id(), hold));
  }

  private Future<Job> cancel(Caller caller, Job job) {
    return calls
        .ask(job.home(), new Queries.CancelJob(job.tenant(), job.id()))
        .map(
            found -> {
              if (!job.state().isFinal() && found.job().state() == JobState.CANCELLED) {
                record(caller, AuditAction.JOB_CANCEL, found.job());
              }
              return found.job();
            });
  }

  private void record(Caller caller, AuditAction action, Job job) {
    AuditAction.Event event = action.on(job.id()).of(job.tenant());
    audit.record(caller, job.home().equals(name) ? event : event.with("home " + job.home()));
  }

  private Future<Queries.Found> waitUntil(long deadlineMicros, Queries.Found found) {
    Duration left = Durations.ofMicros(deadlineMicros - loop.nowMicros());
    if (found.job().state().isFinal() || left.toMillis() <= 0) {
      return Future.succeededFuture(found);
    }
    return again(found.job(), Collections.min(List.of(left, REMOTE_HOLD)))
        .compose(later -> waitUntil(deadlineMicros, later));
  }

  private Future<Queries.Found> locate(Caller caller, JobQuery query, Duration holdIfOwn) {
    String home = query.home();
    Queries.GetJob get =
        new Queries.GetJob(
            caller.tenantFor(query.tenant()),
            query.id(),
            home == null || home.equals(name) ? holdIfOwn : Duration.ZERO);
    if (home != null) {
      return askHome(home, get);
    }
    return calls
        .ask(name, get)
        .recover(
            failure ->
                Refusals.hasStatus(failure, 404)
                    ? askAround(get).map(answers -> theOne(query.id(), answers))
                    : Future.failedFuture(failure));
  }

  /** If the home is gone or knows nothing, it may have drained and left the job with another. */
  private Future<Queries.Found> askHome(String home, Queries.GetJob get) {
    return calls
        .ask(home, get)
        .recover(
            failure -> {
              if (!Refusals.hasStatus(failure, 404) && peers.memberUp(home).isPresent()) {
                return Future.failedFuture(failure);
              }
              Queries.GetJob renamed =
                  new Queries.GetJob(
                      get.tenant(), JobRecord.renamed(get.id(), home), Duration.ZERO);
              return askHeirs(home, get, failure).recover(none -> askHeirs(home, renamed, failure));
            });
  }

  private Future<Queries.Found> askHeirs(String home, Queries.GetJob get, Throwable ifNone) {
    return askAround(get)
        .compose(
            answers ->
                answers
                    .results()
                    .filter(found -> found.formerHomes().contains(home))
                    .findFirst()
                    .map(Future::succeededFuture)
                    .orElseGet(() -> Future.failedFuture(ifNone)));
  }

  private Future<Answers<Queries.Found>> askAround(Queries.GetJob get) {
    return calls.askEach(
        peers.homes(), home -> new Queries.GetJob(get.tenant(), get.id(), Duration.ZERO));
  }

  private static Queries.Found theOne(String id, Answers<Queries.Found> answers) {
    List<Queries.Found> found = answers.results().collect(Collectors.toCollection(ArrayList::new));
    // In the middle of a hand-over both homes have it, and the new one has the say.
    Set<String> former =
        found.stream()
            .flatMap(
                each -> each.formerHomes().stream().filter(home -> !home.equals(each.job().home())))
            .collect(Collectors.toSet());
    if (found.stream().anyMatch(each -> !former.contains(each.job().home()))) {
      found.removeIf(each -> former.contains(each.job().home()));
    }
    if (found.size() == 1) {
      return found.get(0);
    }
    if (found.size() > 1) {
      String homes =
          found.stream().map(each -> each.job().home()).collect(Collectors.joining(" and "));
      throw new EdgewiseException(
          409, "%s each have a job '%s'; say which home you mean".formatted(homes, id));
    }
    List<String> silent =
        answers.failuresByNode().entrySet().stream()
            .filter(failure -> !Refusals.hasStatus(failure.getValue(), 404))
            .map(Map.Entry::getKey)
            .toList();
    throw silent.isEmpty()
        ? new EdgewiseException(404, "no job '" + id + "'")
        : new EdgewiseException(
            503,
            "no reachable node has a job '%s'; its home may be down: %s"
                .formatted(id, String.join(", ", silent)));
  }
}
