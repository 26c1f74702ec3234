package dev.edgewise.api;

import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.api.internal.client.OutageTimer;
import dev.edgewise.api.internal.client.Resending;
import dev.edgewise.api.internal.client.Rotation;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the node for each of the client's requests, by what is safe to send twice. With one
 * address every request simply goes there.
 */
final class Nodes {
  private record Jobs(List<Job> items) {}

  /** Takes a request's failure at a node, and says whether the next node is to be tried. */
  private interface RetryRule {
    boolean triesNext(EdgewiseException failure);
  }

  private final Vertx vertx;
  private final Rotation<NodeClient> nodes;
  private final Uploads uploads = new Uploads();
  private final @Nullable Long livenessTimer;
  private volatile boolean closed;

  Nodes(Vertx vertx, List<Endpoint> endpoints) {
    this.vertx = vertx;
    List<NodeClient> all =
        endpoints.stream().map(node -> NodeClient.of(vertx, node, endpoints.size() == 1)).toList();
    nodes = new Rotation<>(all);
    livenessTimer =
        nodes.hasSeveral()
            ? vertx.setPeriodic(
                Failover.PROBE_AFTER.toMillis(),
                id -> all.forEach(node -> node.jobs().checkLiveness()))
            : null;
  }

  boolean hasSeveral() {
    return nodes.hasSeveral();
  }

  boolean isClosed() {
    return closed;
  }

  /** Sends a request that may arrive twice, to one node after another until one serves it. */
  <T> Future<T> repeatable(Function<NodeClient, Future<T>> request) {
    return hasSeveral()
        ? round(node -> node.jobs().open().compose(open -> request.apply(node)), Nodes::isOutage)
        : request.apply(nodes.inUse());
  }

  /** With several addresses, repeats a step for long enough to outlast a takeover. */
  <T> Future<T> outlasting(Supplier<Future<T>> step) {
    OutageTimer outage = new OutageTimer();
    return hasSeveral()
        ? repeat(step, failure -> isOutage(failure) && outage.isShorterThan(Failover.MAX_OUTAGE))
        : step.get();
  }

  /**
   * Sends a request that must not arrive at two nodes, if possible to one that is not draining.
   *
   * @param jobs those whose uploads it needs
   */
  <T> Future<T> once(List<JobSpec> jobs, Function<NodeClient, Future<T>> request) {
    if (!hasSeveral()) {
      return request.apply(nodes.inUse());
    }
    return round(
            node -> node.jobs().describeNode().compose(Nodes::unlessDraining).map(node),
            Nodes::isOutage)
        .recover(none -> repeatable(Future::succeededFuture))
        .compose(node -> uploads.copyTo(node, jobs).compose(copied -> request.apply(node)));
  }

  /**
   * Submits jobs so that they get one home.
   *
   * @param field {@code job} or {@code pipeline}, under which a resubmission has the body
   */
  Future<List<Job>> submit(
      List<JobSpec> jobs,
      String field,
      Object body,
      Function<NodeClient, Future<List<Job>>> first) {
    if (!hasSeveral()) {
      return first.apply(nodes.inUse());
    }
    return new Submission(jobs, field, body, first).run();
  }

  Future<String> upload(Path file) {
    return repeatable(
        node ->
            node.files()
                .upload(file)
                .map(
                    sha256 -> {
                      if (hasSeveral()) {
                        uploads.remember(sha256, file, node);
                      }
                      return sha256;
                    }));
  }

  Future<Void> close() {
    closed = true;
    if (livenessTimer != null) {
      vertx.cancelTimer(livenessTimer);
    }
    return Future.join(nodes.inTurn().stream().map(NodeClient::close).toList()).mapEmpty();
  }

  private <T> Future<T> round(Function<NodeClient, Future<T>> request, RetryRule rule) {
    return tryNext(nodes.inTurn().iterator(), null, request, rule);
  }

  private <T> Future<T> tryNext(
      Iterator<NodeClient> rest,
      @Nullable EdgewiseException earlier,
      Function<NodeClient, Future<T>> request,
      RetryRule rule) {
    NodeClient node = rest.next();
    return request
        .apply(node)
        .recover(
            cause -> {
              if (closed
                  || !(cause instanceof EdgewiseException failure)
                  || !rule.triesNext(failure)) {
                return Future.failedFuture(cause);
              }
              nodes.leaveIfUnfit(node, failure.status(), failure);
              EdgewiseException reported = Rotation.moreInformative(earlier, failure);
              return rest.hasNext()
                  ? tryNext(rest, reported, request, rule)
                  : Future.failedFuture(reported);
            });
  }

  private <T> Future<T> repeat(Supplier<Future<T>> step, RetryRule rule) {
    return step.get()
        .recover(
            cause ->
                !closed && cause instanceof EdgewiseException failure && rule.triesNext(failure)
                    ? vertx.timer(Failover.PAUSE.toMillis()).compose(due -> repeat(step, rule))
                    : Future.failedFuture(cause));
  }

  private static Future<NodeInfo> unlessDraining(NodeInfo node) {
    return node.state() == NodeInfo.State.DRAINING
        ? Future.failedFuture(
            new EdgewiseException(503, node.name() + Failover.CLOSED + "it is draining"))
        : Future.succeededFuture(node);
  }

  private static boolean isOutage(EdgewiseException failure) {
    return failure.status() == 503;
  }

  /** One submission, over all its tries. They follow one another, though on any thread. */
  private final class Submission {
    private final List<JobSpec> jobs;
    private final String field;
    private final Object body;
    private final Function<NodeClient, Future<List<Job>>> first;
    private final Resending resending = new Resending();

    /** The node of the present try, from when it has the uploads and is sent the submission. */
    private volatile @Nullable String sentToNow;

    private volatile boolean lastFailureMayPass;

    Submission(
        List<JobSpec> jobs,
        String field,
        Object body,
        Function<NodeClient, Future<List<Job>>> first) {
      this.jobs = jobs;
      this.field = field;
      this.body = body;
      this.first = first;
    }

    Future<List<Job>> run() {
      return repeat(
              () -> round(this::tryAt, this::triesNext),
              failure -> lastFailureMayPass && resending.goesOn())
          .recover(
              failure ->
                  Future.failedFuture(
                      lastFailureMayPass
                          ? new EdgewiseException(
                              503, resending.finalMessage(String.valueOf(failure.getMessage())))
                          : failure));
    }

    private Future<List<Job>> tryAt(NodeClient node) {
      String sentToEarlier = resending.sentTo();
      sentToNow = null;
      return node.jobs()
          .open()
          .compose(info -> uploads.copyTo(node, jobs).map(info.name()))
          .compose(
              name -> {
                sentToNow = name;
                return sentToEarlier == null ? first.apply(node) : resubmit(node, sentToEarlier);
              });
    }

    private Future<List<Job>> resubmit(NodeClient node, String sentTo) {
      Map<String, Object> resubmission = Map.of(Failover.SENT_TO, sentTo, field, body);
      return node.http()
          .call(HttpMethod.POST, Failover.ROUTE, resubmission, Jobs.class)
          .map(Jobs::items);
    }

    private boolean triesNext(EdgewiseException failure) {
      String node = sentToNow;
      // Told of a full node, the caller would submit anew, though another node may have the job.
      boolean mustHideFullNode = failure.status() == 429 && resending.sentTo() != null;
      lastFailureMayPass =
          mustHideFullNode
              || (node == null
                  ? isOutage(failure)
                  : resending.triesNextAfter(node, failure.status(), failure));
      return lastFailureMayPass;
    }
  }
}
