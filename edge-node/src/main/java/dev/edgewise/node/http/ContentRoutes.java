package dev.edgewise.node.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.internal.client.StoredObject;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.cache.store.ObjectId;
import dev.edgewise.node.access.Action;
import dev.edgewise.node.calls.Refusals;
import dev.edgewise.node.content.Content;
import dev.edgewise.node.content.Source;
import dev.edgewise.node.service.Services;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.streams.Pipe;
import io.vertx.ext.web.RoutingContext;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** The operations on objects, outputs and the cache. */
final class ContentRoutes {
  private static final long SILENCE_MILLIS = 120_000;

  private final Services services;
  private final Content content;

  ContentRoutes(Services services) {
    this.services = services;
    this.content = services.content();
  }

  Map<String, Operation> operations() {
    return Map.of(
        "uploadObject",
        new Operation(Action.SUBMIT, this::upload),
        "getObject",
        new Operation(Action.READ, this::object),
        "checkObject",
        new Operation(Action.READ, this::object),
        "getOutput",
        new Operation(Action.READ, this::output),
        "readThrough",
        new Operation(Action.READ, this::readThrough),
        "checkThrough",
        new Operation(Action.READ, this::readThrough));
  }

  private void upload(RoutingContext request) {
    HttpServerRequest body = request.request();
    String declared = body.getHeader(HttpHeaders.CONTENT_LENGTH);
    if (declared == null) {
      throw new EdgewiseException(411, "an upload needs a Content-Length");
    }
    long size = Long.parseLong(declared);
    Pipe<Buffer> paused = body.pipe();
    content
        .upload(HttpApi.caller(request).tenant(), size, file -> receive(request, paused, file))
        .onComplete(
            stored -> {
              request.response().putHeader(HttpHeaders.LOCATION, "/v1/objects/" + stored.sha256());
              Answers.json(request, 201, new StoredObject(stored.sha256(), size));
            },
            failure -> {
              // The rest is read and dropped, as most clients look for an answer only after
              // sending.
              paused.close();
              request.fail(failure);
            });
  }

  private static Future<?> receive(RoutingContext request, Pipe<Buffer> body, Path file) {
    Vertx vertx = request.vertx();
    if ("100-continue".equalsIgnoreCase(request.request().getHeader(HttpHeaders.EXPECT))) {
      request.response().writeContinue();
    }
    AtomicLong seen = new AtomicLong(-1);
    long watchdog =
        vertx.setPeriodic(
            SILENCE_MILLIS / 2,
            due -> {
              if (seen.getAndSet(request.request().bytesRead()) == request.request().bytesRead()) {
                request.request().connection().close();
              }
            });
    return vertx
        .fileSystem()
        .open(file.toString(), new OpenOptions().setCreateNew(true))
        .compose(body::to)
        .andThen(done -> vertx.cancelTimer(watchdog));
  }

  private void object(RoutingContext request) {
    String tenant = HttpApi.caller(request).tenantFor(Parameters.text(request, "tenant"));
    ObjectId object =
        Refusals.ifMalformed(
            () -> new ObjectId(tenant, Digests.check(request.pathParam("sha256"))));
    content
        .read(
            new Source.Stored(object, services.core().profile().name()),
            new Download(content, request))
        .onFailure(request::fail);
  }

  private void output(RoutingContext request) {
    services
        .jobs()
        .get(HttpApi.caller(request), JobRoutes.query(request))
        .compose(
            found ->
                content.read(
                    outputOf(found.job(), request.pathParam("name")),
                    new Download(content, request)))
        .onFailure(request::fail);
  }

  private static Source.Stored outputOf(Job job, String name) {
    return job.produced().stream()
        .filter(output -> output.name().equals(name))
        .findFirst()
        .map(output -> new Source.Stored(new ObjectId(job.tenant(), output.sha256()), job.home()))
        .orElseThrow(
            () ->
                new EdgewiseException(
                    job.state().isFinal() ? 404 : 409,
                    "job %s is %s, and has produced no output '%s'"
                        .formatted(job.id(), job.state().label(), name)));
  }

  private void readThrough(RoutingContext request) {
    String url = requireNonNull(Parameters.text(request, "url"));
    String sha256 = Parameters.parsed(request, "sha256", Digests::check);
    JobInput asked = Refusals.ifMalformed(() -> new JobInput("url", url, sha256, false));
    String cacheControl =
        requireNonNullElse(request.request().getHeader(HttpHeaders.CACHE_CONTROL), "");
    content
        .read(
            new Source.Url(
                requireNonNull(asked.url()), asked.sha256(), HttpApi.caller(request).tenant()),
            cacheControl.matches("(?i).*\\b(no-cache|max-age=0)\\b.*"),
            new Download(content, request))
        .onFailure(request::fail);
  }
}
