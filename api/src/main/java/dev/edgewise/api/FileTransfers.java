package dev.edgewise.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Answers;
import dev.edgewise.api.internal.client.NodeUrl;
import dev.edgewise.api.internal.client.StoredObject;
import dev.edgewise.api.internal.format.FileModes;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.AsyncFile;
import io.vertx.core.file.CopyOptions;
import io.vertx.core.file.FileSystem;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.TrustOptions;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Streams files to and from a node over HTTP, since they do not fit on the event bus. */
final class FileTransfers {
  private static final long SILENCE_MS = 120_000;
  private static final int MAX_WAITING = 1_024;

  private final Vertx vertx;
  private final NodeUrl url;
  private final String authorization;
  private final HttpClientAgent http;

  FileTransfers(Vertx vertx, NodeUrl url, String authorization, @Nullable TrustOptions trust) {
    this.vertx = vertx;
    this.url = url;
    this.authorization = authorization;
    this.http =
        vertx.createHttpClient(
            new HttpClientOptions()
                .setTrustOptions(trust)
                .setIdleTimeout((int) SILENCE_MS)
                .setIdleTimeoutUnit(TimeUnit.MILLISECONDS),
            new PoolOptions().setMaxWaitQueueSize(MAX_WAITING));
  }

  Future<String> upload(Path file) {
    return vertx
        .fileSystem()
        .open(file.toString(), new OpenOptions().setWrite(false).setCreate(false))
        .compose(
            content ->
                content.size().compose(size -> post(content, size)).eventually(content::close))
        .map(answer -> Answers.read(url, answer.getBytes(), StoredObject.class).sha256());
  }

  private Future<Buffer> post(AsyncFile content, long size) {
    return exchange(
        HttpMethod.POST,
        "/v1/objects",
        request -> request.putHeader("Content-Length", Long.toString(size)).send(content),
        HttpClientResponse::body);
  }

  Future<Void> download(Job job, String output, Path file) {
    FileSystem disk = vertx.fileSystem();
    Path partial = file.resolveSibling(".edgewise-" + UUID.randomUUID() + ".part");
    String mode =
        job.produced().stream()
            .filter(made -> made.name().equals(output))
            .findFirst()
            .map(JobOutput::mode)
            .orElse(null);
    String target =
        "/v1/jobs/%s/outputs/%s?home=%s&tenant=%s"
            .formatted(escape(job.id()), escape(output), escape(job.home()), escape(job.tenant()));
    return vertx
        .executeBlocking(() -> FileModes.createPartial(partial, mode), false)
        .compose(made -> disk.open(made.toString(), new OpenOptions().setCreate(false)))
        .compose(
            sink ->
                exchange(
                        HttpMethod.GET,
                        target,
                        HttpClientRequest::send,
                        body -> body.pipe().endOnComplete(false).to(sink))
                    .eventually(sink::close)
                    .compose(
                        whole ->
                            vertx.executeBlocking(
                                () -> {
                                  FileModes.apply(partial, mode);
                                  return partial.toString();
                                },
                                false))
                    .compose(
                        whole ->
                            disk.move(
                                whole, file.toString(), new CopyOptions().setAtomicMove(true)))
                    .recover(
                        failure ->
                            disk.delete(partial.toString())
                                .transform(gone -> Future.failedFuture(failure))));
  }

  Future<Void> close() {
    return http.close();
  }

  private <T> Future<T> exchange(
      HttpMethod method,
      String target,
      Function<HttpClientRequest, Future<HttpClientResponse>> send,
      Function<HttpClientResponse, Future<T>> receive) {
    return http.request(
            new RequestOptions()
                .setMethod(method)
                .setAbsoluteURI(url + target)
                .putHeader(Addresses.AUTHORIZATION, authorization))
        .compose(
            request ->
                send.apply(request)
                    .compose(
                        response ->
                            response.statusCode() / 100 == 2
                                ? receive.apply(response)
                                : refusal(response)))
        .recover(
            failure ->
                Future.failedFuture(
                    failure instanceof EdgewiseException
                        ? failure
                        : new EdgewiseException(
                            503, "the transfer with " + url + " failed: " + failure.getMessage())));
  }

  private <T> Future<T> refusal(HttpClientResponse response) {
    return response
        .body()
        .compose(
            body ->
                Future.failedFuture(Answers.refusal(url, response.statusCode(), body.getBytes())));
  }

  private static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
