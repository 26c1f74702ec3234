package dev.edgewise.api;

import dev.edgewise.api.internal.client.BridgeClient;
import dev.edgewise.api.internal.client.EventRequest;
import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.api.internal.client.JobQuery;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.streams.ReadStream;
import java.time.Duration;

/** Opens logs and events, which go on at another node if the client has several. */
final class JobStreams {
  private final Vertx vertx;
  private final Nodes nodes;

  JobStreams(Vertx vertx, Nodes nodes) {
    this.vertx = vertx;
    this.nodes = nodes;
  }

  Future<ReadStream<Buffer>> logs(String id, boolean follow) {
    LogReader reader =
        new LogReader(
            vertx.getOrCreateContext(),
            "cannot read the log of job " + id,
            nodes.hasSeveral() ? broken -> reopen(id, follow, broken) : null);
    return open(id, follow, reader).map(reader);
  }

  Future<ReadStream<JobEvent>> events(EventRequest request) {
    Context caller = vertx.getOrCreateContext();
    return page(request)
        .map(first -> new EventStream(caller, this::page, nodes::isClosed, request, first));
  }

  private Future<EventStream.Page> page(EventRequest request) {
    return nodes.repeatable(node -> node.reads().page(request));
  }

  /**
   * Only an unfinished job is worth waiting out an outage for; a final one's worker may be gone.
   */
  private Future<?> reopen(String id, boolean follow, LogReader reader) {
    JobQuery query = new JobQuery(id, null, null, null);
    return nodes
        .outlasting(
            () ->
                nodes.repeatable(
                    node -> node.jobs().request(BridgeClient.GET, id, query, Duration.ZERO)))
        .compose(
            job ->
                job.state().isFinal() || !follow
                    ? open(id, follow, reader)
                    : nodes.outlasting(() -> open(id, follow, reader)));
  }

  private Future<Boolean> open(String id, boolean follow, LogReader reader) {
    return nodes.repeatable(
        node ->
            node.reads()
                .logs(
                    id,
                    follow,
                    response -> {
                      reader.readFrom(response);
                      if (nodes.hasSeveral()) {
                        watch(node, response);
                      }
                    }));
  }

  /** Breaks a log off if its node has frozen or lost power, which drops the client's connection. */
  private void watch(NodeClient node, HttpClientResponse response) {
    long timer =
        vertx.setPeriodic(
            Failover.PROBE_AFTER.toMillis(),
            id -> node.jobs().open().onFailure(away -> response.request().connection().close()));
    response.end().onComplete(over -> vertx.cancelTimer(timer));
  }
}
