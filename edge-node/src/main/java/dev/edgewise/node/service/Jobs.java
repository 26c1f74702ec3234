package dev.edgewise.node.service;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.client.JobQuery;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.access.Caller;
import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.calls.FleetQuery;
import dev.edgewise.node.calls.GangQuery;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.content.Content;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.home.JobRecord;
import dev.edgewise.node.home.Submissions;
import dev.edgewise.node.protocol.JobKind;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.Sizes;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Every job that this node can reach: its own, and those of other homes, which it asks. */
public final class Jobs {
  /** A remote wait is cut into slices, so that a home that dies is soon noticed. */
  private static final Duration REMOTE_HOLD = Duration.ofSeconds(2);

  private final Core core;
  private final Loop loop;
  private final Calls calls;
  private final Administration admin;
  private final Content content;
  private final String name;

  public Jobs(Core core, Loop loop, Calls calls, Administration admin, Content content) {
    this.content = content;
    this.core = core;
    this.loop = loop;
    this.calls = calls;
    this.admin = admin;
    this.name = core.profile().name();
    core.home().onTunedRun(this::reportTunedRun);
  }

  /** With a hold, the answer comes when the job is final or that time is up. */
  public Future<Submissions.Accepted> submit(Caller caller, JobSpec spec, @Nullable Duration hold) {
    Future<Submissions.Accepted> accepted = submit(caller, spec);
    // The job is accepted whatever becomes of the wait, and the answer must say so.
    return hold == null
        ? accepted
        : accepted.compose(
            first ->
                get(caller, new JobQuery(first.job().id(), name, null, hold))
                    .map(later -> new Submissions.Accepted(later.job(), first.isNew()))
                    .otherwise(first));
  }

  public Future<Submissions.Accepted> submit(Caller caller, JobSpec spec) {
    Optional<EdgewiseException> objection =
        spec.inputs().isEmpty()
            ? Optional.empty()
            : content.freight().objection(caller.tenant(), spec);
    if (objection.isPresent()) {
      return acceptIfKnown(caller, spec, objection.get());
    }
    if (spec.tune() != null) {
      return calls
          .ask(
              admin.coordinator(),
              new FleetQuery.ChooseMachine(
                  caller.tenant(),
                  JobKind.of(spec).narrow(),
                  spec.tune(),
                  Sizes.declaredMemory(spec)))
          .compose(
              type -> accept(caller, spec, type), refusal -> acceptIfKnown(caller, spec, refusal));
    }
    return spec.workers() == null
        ? accept(caller, spec)
        : checkGang(caller, spec)
            .compose(fits -> accept(caller, spec), refusal -> acceptIfKnown(caller, spec, refusal));
  }

  /** While the marshal is away, a gang is given the benefit of the doubt. */
  private Future<?> checkGang(Caller caller, JobSpec gang) {
    return core.placer()
        .marshal()
        .map(
            marshal ->
                calls
                    .ask(
                        marshal.profile().name(),
                        new GangQuery.CheckGang(caller.tenant(), core.placer().confined(gang)))
                    .recover(
                        failure ->
                            Refusals.hasStatus(failure, 503)
                                ? Future.succeededFuture()
                                : Future.failedFuture(failure)))
        .orElseGet(Future::succeededFuture);
  }

  // A job that came before stays the same job, whatever has become of its inputs or its devices.
  private Future<Submissions.Accepted> acceptIfKnown(
      Caller caller, JobSpec spec, Throwable objection) {
    return earlierSpec(caller, requireNonNullElse(spec.id(), ""))
        .compose(
            known -> known.isPresent() ? accept(caller, spec) : Future.failedFuture(objection));
  }

  Future<Optional<JobSpec>> earlierSpec(Caller caller, String id) {
    return Refusals.future(reply -> core.submissions().earlierSpec(caller.tenant(), id, reply));
  }

  /**
   * A run that was cancelled or lost says nothing of its machine. One that goes unheard is one less
   * to learn from.
   */
  private void reportTunedRun(JobRecord record) {
    Job job = record.toJob(name, null);
    if (job.runTime() != null && job.state() != JobState.LOST) {
      calls.ask(
          admin.coordinator(),
          new FleetQuery.TunedRun(
              job.tenant(),
              JobKind.of(job.spec()).narrow(),
              requireNonNull(job.spec().tune()),
              requireNonNull(record.history().machineType()),
              job.runTime(),
              job.state() == JobState.SUCCEEDED));
    }
  }

  private Future<Submissions.Accepted> accept(Caller caller, JobSpec spec) {
    return accept(caller, spec, null);
  }

  private Future<Submissions.Accepted> accept(
      Caller caller, JobSpec spec, @Nullable String machineType) {
    return Refusals.<Submissions.Accepted>future(
            reply -> core.submissions().submit(caller.tenant(), spec, machineType, reply))
        .compose(
            accepted ->
                accepted.job().home().equals(name)
                    ? Future.succeededFuture(accepted)
                    : fromHeir(accepted.job()));
  }

  /** Answers a job that is sent again after this node has handed it over. */
  private Future<Submissions.Accepted> fromHeir(Job moved) {
    return askHome(name, new Query.GetJob(moved.tenant(), moved.id(), Duration.ZERO))
        .map(found -> new Submissions.Accepted(found.job(), false))
        .recover(
            failure ->
                Future.failedFuture(
                    new EdgewiseException(
                        503,
                        "the job '%s' was accepted and handed to %s, and no node in reach has it now"
                            .formatted(moved.id(), moved.home()))));
  }

  public Future<Query.Found> get(Caller caller, JobQuery query) {
    long deadline = loop.nowMicros() + Durations.toMicros(query.boundedWait());
    return locate(caller, query, query.boundedWait()).compose(found -> waitUntil(deadline, found));
  }

  public Future<Job> cancel(Caller caller, JobQuery query) {
    return locate(caller, query, Duration.ZERO)
        .map(Query.Found::job)
        .compose(job -> calls.ask(job.home(), new Query.CancelJob(job.tenant(), job.id())))
        .map(Query.Found::job);
  }

  public Future<Explanation> explain(Caller caller, JobQuery query) {
    return locate(caller, query, Duration.ZERO)
        .map(Query.Found::job)
        .compose(job -> calls.ask(job.home(), new Query.ExplainJob(job.tenant(), job.id())));
  }

  /** Asks a job's home again, which holds the answer for a while unless the job is final. */
  Future<Query.Found> again(Job job, Duration hold) {
    return askHome(job.home(), new Query.GetJob(job.tenant(), job.id(), hold));
  }

  private Future<Query.Found> waitUntil(long deadline, Query.Found found) {
    Duration left = Durations.ofMicros(deadline - loop.nowMicros());
    if (found.job().state().isFinal() || left.toMillis() <= 0) {
      return Future.succeededFuture(found);
    }
    return again(found.job(), Collections.min(List.of(left, REMOTE_HOLD)))
        .compose(later -> waitUntil(deadline, later));
  }

  private Future<Query.Found> locate(Caller caller, JobQuery query, Duration holdIfOwn) {
    String home = query.home();
    Query.GetJob get =
        new Query.GetJob(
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
  private Future<Query.Found> askHome(String home, Query.GetJob get) {
    return calls
        .ask(home, get)
        .recover(
            failure -> {
              if (!Refusals.hasStatus(failure, 404) && !calls.isDown(home)) {
                return Future.failedFuture(failure);
              }
              Query.GetJob renamed =
                  new Query.GetJob(get.tenant(), get.id() + "@" + home, Duration.ZERO);
              return askHeirs(home, get, failure).recover(none -> askHeirs(home, renamed, failure));
            });
  }

  private Future<Query.Found> askHeirs(String home, Query.GetJob get, Throwable ifNone) {
    return askAround(get)
        .compose(
            answers ->
                answers.values().stream()
                    .filter(
                        answer ->
                            answer.succeeded() && answer.result().formerHomes().contains(home))
                    .findFirst()
                    .orElseGet(() -> Future.failedFuture(ifNone)));
  }

  private Future<Map<String, Future<Query.Found>>> askAround(Query.GetJob get) {
    return calls.askEach(
        admin.homes(core), home -> new Query.GetJob(get.tenant(), get.id(), Duration.ZERO));
  }

  private static Query.Found theOne(String id, Map<String, Future<Query.Found>> answers) {
    List<Query.Found> found =
        answers.values().stream()
            .filter(Future::succeeded)
            .map(Future::result)
            .collect(Collectors.toCollection(ArrayList::new));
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
        answers.entrySet().stream()
            .filter(answer -> !Refusals.hasStatus(answer.getValue().cause(), 404))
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
