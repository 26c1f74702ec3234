package dev.edgewise.api;

import dev.edgewise.api.internal.client.Endpoint;
import io.vertx.core.Future;
import io.vertx.core.Vertx;

/** The client's connections to one node. */
record NodeClient(JobRequests jobs, JobReads reads, FileTransfers files, JsonCalls http) {
  static NodeClient of(Vertx vertx, Endpoint node, boolean isOnlyNode) {
    return new NodeClient(
        new JobRequests(vertx, node, isOnlyNode),
        new JobReads(vertx, node),
        new FileTransfers(vertx, node),
        new JsonCalls(vertx, node));
  }

  Future<Void> close() {
    return Future.join(jobs.close(), reads.close(), files.close(), http.close()).mapEmpty();
  }
}
