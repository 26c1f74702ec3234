package dev.edgewise.node.server.http;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.service.JobService;
import dev.edgewise.node.server.service.LogFinder;
import dev.edgewise.node.server.service.LogStream;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;

/** Streams a job's output. */
public final class LogRoutes {
  private static final int MAX_READERS = 256;

  private final JobService jobs;

  private final LogFinder finder;
  private final Loop loop;
  private int readers;

  public LogRoutes(JobService jobs, LogFinder finder, Loop loop) {
    this.jobs = jobs;

    this.finder = finder;
    this.loop = loop;
  }

  public void addTo(HttpRoutes routes) {
    routes.add("getLogs", Action.READ, this::logs);
  }

  private void logs(ApiRequest request) {
    if (readers >= MAX_READERS) {
      throw new EdgewiseException(
          429, "the node is at its limit of " + MAX_READERS + " log readers");
    }
    boolean follow = Boolean.parseBoolean(request.text("follow"));
    Integer attempt = request.number("attempt");
    HttpServerResponse response = request.context().response();
    LogStream stream = new LogStream(jobs, finder, loop, response::write, follow);
    Future<Queries.Found> job = jobs.get(request.caller(), request.job());
    readers++;
    response.closeHandler(closed -> stream.abandon());
    job.compose(
            found -> {
              LogStream.Attempts attempts = LogStream.Attempts.of(found, attempt);
              response
                  .setChunked(true)
                  .putHeader(Failover.ATTEMPT_HEADER, Integer.toString(attempts.first()))
                  .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8");
              if (follow && !found.job().state().isFinal()) {
                response.writeHead();
              }
              return stream.copy(found, attempts);
            })
        .andThen(done -> readers--)
        .onComplete(copied -> response.end(), request::fail);
  }
}
