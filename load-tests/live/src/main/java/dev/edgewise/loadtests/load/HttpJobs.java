package dev.edgewise.loadtests.load;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.Page;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Answers;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.Credentials;
import dev.edgewise.api.internal.client.Trust;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.TrustOptions;
import java.util.List;

/** One node's HTTP routes, without blocking. A job holds a connection until its result. */
final class HttpJobs {
  private static final int MAX_CONNECTIONS = 1_000;

  private final Endpoint node;
  private final String authorization;
  private final HttpClientAgent http;

  HttpJobs(Vertx vertx, Endpoint node) {
    this.node = node;
    this.authorization = Credentials.bearer(node.token());
    this.http =
        vertx.createHttpClient(
            new HttpClientOptions()
                .setConnectTimeout(10_000)
                .setTrustOptions(
                    node.authority() == null
                        ? null
                        : TrustOptions.wrap(Trust.of(node.authority()))),
            new PoolOptions()
                .setHttp1MaxSize(MAX_CONNECTIONS)
                .setMaxWaitQueueSize(Driver.MAX_OPEN));
  }

  Future<Job> run(JobSpec job) {
    return send(HttpMethod.POST, "/v1/jobs?wait=60s", Buffer.buffer(Wire.bytes(job)))
        .compose(this::untilFinal);
  }

  Future<List<NodeInfo>> nodes() {
    return send(HttpMethod.GET, "/v1/nodes?limit=1000", Buffer.buffer())
        .map(
            body ->
                Wire.mapper()
                    .convertValue(
                        Answers.read(node.url(), body, JsonNode.class),
                        new TypeReference<Page<NodeInfo>>() {})
                    .items());
  }

  private Future<Job> untilFinal(byte[] body) {
    Job job = Answers.read(node.url(), body, Job.class);
    return job.state().isFinal()
        ? Future.succeededFuture(job)
        : send(HttpMethod.GET, "/v1/jobs/" + job.id() + "?wait=60s", Buffer.buffer())
            .compose(this::untilFinal);
  }

  private Future<byte[]> send(HttpMethod method, String target, Buffer body) {
    return http.request(
            new RequestOptions()
                .setMethod(method)
                .setAbsoluteURI(node.url() + target)
                .putHeader(Addresses.AUTHORIZATION, authorization))
        .compose(
            request ->
                request
                    .send(body)
                    .compose(
                        response ->
                            response
                                .body()
                                .map(
                                    answer -> {
                                      if (response.statusCode() / 100 != 2) {
                                        throw Answers.refusal(
                                            node.url(), response.statusCode(), answer.getBytes());
                                      }
                                      return answer.getBytes();
                                    })))
        .recover(
            failure ->
                Future.failedFuture(
                    failure instanceof EdgewiseException
                        ? failure
                        : new EdgewiseException(
                            503, "cannot reach " + node.url() + ": " + failure.getMessage())));
  }
}
