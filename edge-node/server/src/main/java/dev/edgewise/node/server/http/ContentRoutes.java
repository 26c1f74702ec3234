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
import io.vertx.core.http.HttpHeaders;

/** The operations on objects, outputs and the cache. */
public final class ContentRoutes {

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
    long size = Upload.sizeOf(request.context());
    Upload.store(request, content)
        .onComplete(
            stored -> {
              request
                  .context()
                  .response()
                  .putHeader(HttpHeaders.LOCATION, "/v1/objects/" + stored.sha256());
              request.reply(201, new StoredObject(stored.sha256(), size));
            },
            request::fail);
  }

  private void object(ApiRequest request) {
    String tenant = request.caller().tenantFor(request.text("tenant"));
    ObjectId object =
        Refusals.ifMalformed(() -> new ObjectId(tenant, Digests.check(request.path("sha256"))));
    String home = requireNonNullElse(request.text("home"), self);
    content
        .read(new ContentSource.Stored(object, home), new Download(content, request.context()))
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

  static ContentSource.Stored outputOf(Job job, String name) {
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
