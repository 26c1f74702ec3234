package dev.edgewise.loadtests.load;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.AsyncHttp;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.loadtests.fleet.ClientVertx;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;

/** A running fleet under load. Jobs go to the given homes in turn. */
public final class FleetTarget implements LoadTarget, AutoCloseable {
  /** How jobs are submitted. */
  public enum Via {
    BUS,
    HTTP
  }

  private record Nodes(List<NodeInfo> items) {}

  /** Over HTTP, a job holds a connection until its result. */
  private static final int MAX_CONNECTIONS = 1_000;

  private final Vertx vertx = ClientVertx.create();
  private final Context context = vertx.getOrCreateContext();
  private final List<Function<JobSpec, Future<Job>>> homes = new ArrayList<>();
  private final List<String> command;
  private final boolean estimates;
  private final List<NodeInfo> nodes;

  /**
   * Blocks to connect. Without a command, a job is timed work of its size, or an echo if it has
   * none.
   */
  public FleetTarget(List<Endpoint> endpoints, Via via, List<String> command) {
    this(endpoints, via, command, true);
  }

  /** Without {@code estimates}, the nodes are told a job's kind and nothing of its size. */
  public FleetTarget(List<Endpoint> endpoints, Via via, List<String> command, boolean estimates) {
    this.command = command;
    this.estimates = estimates;
    try {
      AsyncHttp first = http(endpoints.get(0));
      nodes =
          onContext(
                  () ->
                      first.call(
                          HttpMethod.GET,
                          "/v1/nodes?limit=1000",
                          HttpClientRequest::send,
                          Nodes.class))
              .await()
              .items();
      for (Endpoint node : endpoints) {
        homes.add(
            via == Via.HTTP ? overHttp(http(node)) : onContext(() -> connect(node)).await()::run);
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Returns the nodes as they were before the load. */
  public List<NodeInfo> nodes() {
    return nodes;
  }

  @Override
  public CompletionStage<Job> run(long index, Arrivals.Arrival arrival) {
    return run(index, arrival, Map.of());
  }

  /** Runs a job on a node that has these labels. */
  public CompletionStage<Job> run(
      long index, Arrivals.Arrival arrival, Map<String, String> labels) {
    Duration work = arrival.workMicros() == 0 ? null : Durations.ofMicros(arrival.workMicros());
    JobSpec.Builder job =
        !command.isEmpty()
            ? JobSpec.command(command)
            : work == null
                ? JobSpec.handler("edgewise.echo")
                : JobSpec.handler("edgewise.timed-work").payload(Map.of("work", work));
    labels.forEach(job::require);
    JobSpec spec =
        (estimates ? job.estimate(work) : job.kind(arrival.kind()))
            .weight(arrival.weight())
            .build();
    return onContext(() -> homes.get((int) (index % homes.size())).apply(spec))
        .compose(
            ended ->
                ended.state() == JobState.SUCCEEDED
                    ? Future.succeededFuture(ended)
                    : Future.failedFuture("ended as " + ended.state().label()),
            failure ->
                Future.failedFuture(
                    failure instanceof EdgewiseException refusal
                        ? "status " + refusal.status()
                        : failure.getClass().getSimpleName()))
        .toCompletionStage();
  }

  @Override
  public void close() {
    vertx.close().await();
  }

  private AsyncHttp http(Endpoint node) {
    HttpClientOptions options = new HttpClientOptions().setConnectTimeout(10_000);
    PoolOptions pool =
        new PoolOptions().setHttp1MaxSize(MAX_CONNECTIONS).setMaxWaitQueueSize(LoadDriver.MAX_OPEN);
    return new AsyncHttp(vertx, node, options, pool, EdgewiseException::new);
  }

  private static Function<JobSpec, Future<Job>> overHttp(AsyncHttp http) {
    return job -> {
      Buffer body = Buffer.buffer(Wire.bytes(job));
      return http.call(
              HttpMethod.POST, "/v1/jobs?wait=60s", request -> request.send(body), Job.class)
          .compose(seen -> untilFinal(http, seen));
    };
  }

  private static Future<Job> untilFinal(AsyncHttp http, Job job) {
    if (job.state().isFinal()) {
      return Future.succeededFuture(job);
    }
    String target = "/v1/jobs/" + job.id() + "?wait=60s";
    return http.call(HttpMethod.GET, target, HttpClientRequest::send, Job.class)
        .compose(seen -> untilFinal(http, seen));
  }

  private Future<EdgewiseClient> connect(Endpoint node) {
    String url = node.url().toString();
    return node.authority() == null
        ? EdgewiseClient.connect(vertx, url, node.token())
        : EdgewiseClient.connect(vertx, url, node.token(), node.authority());
  }

  private <T> Future<T> onContext(Supplier<Future<T>> step) {
    return context.equals(Vertx.currentContext())
        ? step.get()
        : Future.future(
            done ->
                context.runOnContext(
                    now -> Future.succeededFuture().compose(ready -> step.get()).onComplete(done)));
  }
}
