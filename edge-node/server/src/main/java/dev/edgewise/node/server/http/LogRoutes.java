package dev.edgewise.node.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.service.FleetService;
import dev.edgewise.node.server.service.JobService;
import dev.edgewise.node.server.service.LogFinder;
import dev.edgewise.node.server.service.LogStream;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.math.BigDecimal;

/** Streams a job's output. */
public final class LogRoutes {
  private static final int MAX_READERS = 256;

  private final JobService jobs;
  private final Calls calls;
  private final FleetService fleet;
  private final LogFinder finder;
  private final Loop loop;
  private int readers;

  public LogRoutes(JobService jobs, Calls calls, FleetService fleet, LogFinder finder, Loop loop) {
    this.jobs = jobs;
    this.calls = calls;
    this.fleet = fleet;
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
    Integer attempt = request.parsed("attempt", text -> new BigDecimal(text).intValue());
    HttpServerResponse response = request.context().response();
    LogStream stream = new LogStream(jobs, calls, fleet, finder, loop, response::write, follow);
    Future<Queries.Found> job = jobs.get(request.caller(), request.job());
    readers++;
    response.closeHandler(closed -> stream.abandon());
    job.compose(
            found -> {
              response
                  .setChunked(true)
                  .putHeader(
                      Failover.ATTEMPT_HEADER,
                      Integer.toString(requireNonNullElse(attempt, LogStream.firstAttempt(found))))
                  .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8");
              if (follow && !found.job().state().isFinal()) {
                response.writeHead();
              }
              return stream.copy(found, attempt);
            })
        .andThen(done -> readers--)
        .onComplete(copied -> response.end(), request::fail);
  }
}
