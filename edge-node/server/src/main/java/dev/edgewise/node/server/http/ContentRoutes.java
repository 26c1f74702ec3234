package dev.edgewise.node.server.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.internal.client.StoredObject;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.cache.store.ObjectId;
import dev.edgewise.node.content.Content;
import dev.edgewise.node.content.ContentSource;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.service.JobService;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.streams.Pipe;
import io.vertx.ext.web.RoutingContext;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** The operations on objects, outputs and the cache. */
public final class ContentRoutes {
  private static final long SILENCE_MILLIS = 120_000;

  private final String self;
  private final Content content;
  private final JobService jobs;

  public ContentRoutes(String self, Content content, JobService jobs) {
    this.self = self;
    this.content = content;
    this.jobs = jobs;
  }

  public void addTo(HttpRoutes routes) {
    routes.add("uploadObject", Action.SUBMIT, this::upload);
    routes.add("getObject", Action.READ, this::object);
    routes.add("checkObject", Action.READ, this::object);
    routes.add("getOutput", Action.READ, this::output);
    routes.add("readThrough", Action.READ, this::readThrough);
    routes.add("checkThrough", Action.READ, this::readThrough);
  }

  private void upload(ApiRequest request) {
    HttpServerRequest body = request.context().request();
    String declared = body.getHeader(HttpHeaders.CONTENT_LENGTH);
    if (declared == null) {
      throw new EdgewiseException(411, "an upload needs a Content-Length");
    }
    long size = Long.parseLong(declared);
    Pipe<Buffer> paused = body.pipe();
    content
        .upload(request.caller().tenant(), size, file -> receive(request.context(), paused, file))
        .onComplete(
            stored -> {
              request
                  .context()
                  .response()
                  .putHeader(HttpHeaders.LOCATION, "/v1/objects/" + stored.sha256());
              request.reply(201, new StoredObject(stored.sha256(), size));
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

  private void object(ApiRequest request) {
    String tenant = request.caller().tenantFor(request.text("tenant"));
    ObjectId object =
        Refusals.ifMalformed(() -> new ObjectId(tenant, Digests.check(request.path("sha256"))));
    content
        .read(new ContentSource.Stored(object, self), new Download(content, request.context()))
        .onFailure(request::fail);
  }

  private void output(ApiRequest request) {
    jobs.get(request.caller(), request.job())
        .compose(
            found ->
                content.read(
                    outputOf(found.job(), request.path("name")),
                    new Download(content, request.context())))
        .onFailure(request::fail);
  }

  private static ContentSource.Stored outputOf(Job job, String name) {
    return job.produced().stream()
        .filter(output -> output.name().equals(name))
        .findFirst()
        .map(
            output ->
                new ContentSource.Stored(new ObjectId(job.tenant(), output.sha256()), job.home()))
        .orElseThrow(
            () ->
                new EdgewiseException(
                    job.state().isFinal() ? 404 : 409,
                    "job %s is %s, and has produced no output '%s'"
                        .formatted(job.id(), job.state().label(), name)));
  }

  private void readThrough(ApiRequest request) {
    String url = requireNonNull(request.text("url"));
    String sha256 = request.parsed("sha256", Digests::check);
    JobInput asked = Refusals.ifMalformed(() -> new JobInput("url", url, sha256, false));
    String cacheControl =
        requireNonNullElse(request.context().request().getHeader(HttpHeaders.CACHE_CONTROL), "");
    content
        .read(
            new ContentSource.Url(
                requireNonNull(asked.url()), asked.sha256(), request.caller().tenant()),
            cacheControl.matches("(?i).*\\b(no-cache|max-age=0)\\b.*"),
            new Download(content, request.context()))
        .onFailure(request::fail);
  }
}
