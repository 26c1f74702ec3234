package dev.edgewise.node.service;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Durations;
import dev.edgewise.api.internal.JobQuery;
import dev.edgewise.node.access.Caller;
import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.home.Submissions;
import dev.edgewise.node.protocol.Loop;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Every job that this node can reach: its own, and those of other homes, which it asks. */
public final class Jobs {
  /** A remote wait is cut into slices, so that a home that dies is soon noticed. */
  private static final Duration REMOTE_HOLD = Duration.ofSeconds(2);

  private final Core core;
  private final Loop loop;
  private final Calls calls;
  private final String name;

  public Jobs(Core core, Loop loop, Calls calls) {
    this.core = core;
    this.loop = loop;
    this.calls = calls;
    this.name = core.profile().name();
  }

  public Future<Submissions.Accepted> submit(Caller caller, JobSpec spec) {
    return Refusals.future(reply -> core.submissions().submit(caller.tenant(), spec, reply));
  }

  public Future<Query.Found> get(Caller caller, JobQuery query) {
    long deadline = loop.nowMicros() + Durations.toMicros(query.boundedWait());
    return locate(caller, query, query.boundedWait()).compose(found -> waitUntil(deadline, found));
  }

  public Future<Job> cancel(Caller caller, JobQuery query) {
    return locate(caller, query, Duration.ZERO)
        .compose(
            found ->
                calls.ask(found.job().home(), new Query.CancelJob(caller.tenant(), query.id())))
        .map(Query.Found::job);
  }

  public Future<Explanation> explain(Caller caller, JobQuery query) {
    return locate(caller, query, Duration.ZERO)
        .compose(
            found ->
                calls.ask(found.job().home(), new Query.ExplainJob(caller.tenant(), query.id())));
  }

  /** Asks a job's home again, which holds the answer for a while unless the job is final. */
  Future<Query.Found> again(Job job, Duration hold) {
    return calls.ask(job.home(), new Query.GetJob(job.tenant(), job.id(), hold));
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
    Query.GetJob atOnce = new Query.GetJob(caller.tenant(), query.id(), Duration.ZERO);
    String home = query.home();
    if (home != null && !home.equals(name)) {
      return calls.ask(home, atOnce);
    }
    return calls
        .ask(name, new Query.GetJob(caller.tenant(), query.id(), holdIfOwn))
        .recover(
            failure ->
                home == null && Refusals.hasStatus(failure, 404)
                    ? askPeers(atOnce)
                    : Future.failedFuture(failure));
  }

  private Future<Query.Found> askPeers(Query.GetJob query) {
    Map<String, Future<Query.Found>> answers = new TreeMap<>();
    core.peers()
        .all()
        .forEach(
            peer -> answers.put(peer.profile().name(), calls.ask(peer.profile().name(), query)));
    return Future.join(List.copyOf(answers.values()))
        .otherwiseEmpty()
        .map(
            done -> {
              List<Query.Found> found = new ArrayList<>();
              List<String> silent = new ArrayList<>();
              answers.forEach(
                  (peer, answer) -> {
                    if (answer.succeeded()) {
                      found.add(answer.result());
                    } else if (!Refusals.hasStatus(answer.cause(), 404)) {
                      silent.add(peer);
                    }
                  });
              return theOne(query.id(), found, silent);
            });
  }

  private static Query.Found theOne(String id, List<Query.Found> found, List<String> silent) {
    if (found.size() == 1) {
      return found.get(0);
    }
    if (found.size() > 1) {
      String homes =
          found.stream().map(each -> each.job().home()).collect(Collectors.joining(" and "));
      throw new EdgewiseException(
          409, "%s each have a job '%s'; say which home you mean".formatted(homes, id));
    }
    throw silent.isEmpty()
        ? new EdgewiseException(404, "no job '" + id + "'")
        : new EdgewiseException(
            503,
            "no reachable node has a job '%s'; its home may be down: %s"
                .formatted(id, String.join(", ", silent)));
  }
}
