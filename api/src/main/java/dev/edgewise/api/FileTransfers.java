package dev.edgewise.api;

import dev.edgewise.api.internal.client.AsyncHttp;
import dev.edgewise.api.internal.client.BoundedConcurrency;
import dev.edgewise.api.internal.client.Endpoint;
import dev.edgewise.api.internal.client.Failures;
import dev.edgewise.api.internal.client.NodeUrl;
import dev.edgewise.api.internal.client.StoredObject;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.api.internal.format.ClientFiles;
import dev.edgewise.api.internal.format.FileModes;
import dev.edgewise.api.internal.format.FileNames;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.AsyncFile;
import io.vertx.core.file.CopyOptions;
import io.vertx.core.file.FileSystem;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Streams files to and from a node over HTTP, since they do not fit on the event bus. */
final class FileTransfers {
  private static final Failures<EdgewiseException> FAILURES = EdgewiseException::new;
  private static final int IDLE_TIMEOUT_SECONDS = 120;
  private static final int MAX_WAITING = 1_024;
  private static final int AT_ONCE = 4;

  private final Vertx vertx;
  private final NodeUrl url;
  private final AsyncHttp http;
  private final String ifBroken;

  FileTransfers(Vertx vertx, Endpoint node) {
    this.vertx = vertx;
    this.url = node.url();
    this.ifBroken = "the transfer with " + url + " failed";
    HttpClientOptions options = new HttpClientOptions().setIdleTimeout(IDLE_TIMEOUT_SECONDS);
    PoolOptions pool = new PoolOptions().setMaxWaitQueueSize(MAX_WAITING);
    this.http = new AsyncHttp(vertx, node, options, pool, FAILURES);
  }

  Future<String> upload(Path file) {
    return vertx
        .fileSystem()
        .open(file.toString(), new OpenOptions().setWrite(false).setCreate(false))
        .compose(
            content ->
                content.size().compose(size -> post(content, size)).eventually(content::close))
        .map(answer -> FAILURES.read(url, answer.getBytes(), StoredObject.class).sha256());
  }

  /** Uploads every file in a directory, and returns them as inputs under the name. */
  static Future<List<JobInput>> uploadDirectory(
      Vertx vertx, String name, Path directory, Function<Path, Future<String>> upload) {
    Set<JobInput> inputs = new ConcurrentSkipListSet<>(Comparator.comparing(JobInput::name));
    return vertx
        .executeBlocking(() -> ClientFiles.find(Path.of(""), directory.toString(), name), false)
        .compose(
            files ->
                BoundedConcurrency.run(
                    files,
                    AT_ONCE,
                    file -> asInput(vertx, file, upload.apply(file.file())).map(inputs::add)))
        .map(all -> List.copyOf(inputs));
  }

  private static Future<JobInput> asInput(
      Vertx vertx, ClientFiles.Named local, Future<String> uploaded) {
    return uploaded.compose(
        sha256 ->
            vertx.executeBlocking(
                () -> JobInput.uploaded(local.name(), sha256).withMode(FileModes.of(local.file())),
                false));
  }

  private Future<Buffer> post(AsyncFile content, long size) {
    return http.exchange(
        HttpMethod.POST,
        "/v1/objects",
        request -> request.putHeader("Content-Length", Long.toString(size)).send(content),
        HttpClientResponse::body,
        ifBroken);
  }

  /** Saves all that a job has produced, each file under its own path in the directory. */
  Future<Void> downloadAll(Job job, Path directory) {
    return BoundedConcurrency.run(
        job.produced(),
        AT_ONCE,
        output -> {
          Path file = directory.resolve(FileNames.inJobDirectory("output", output.name()));
          Target object = Target.object(output.sha256(), job.home(), job.tenant());
          return vertx
              .executeBlocking(() -> ClientFiles.makeParent(file), false)
              .compose(made -> save(object, output.mode(), file))
              .recover(
                  // An older node serves only its own objects.
                  failure ->
                      failure instanceof EdgewiseException
                          ? download(job, output.name(), file)
                          : Future.failedFuture(failure));
        });
  }

  Future<Void> download(Job job, String output, Path file) {
    String mode =
        job.produced().stream()
            .filter(made -> made.name().equals(output))
            .findFirst()
            .map(JobOutput::mode)
            .orElse(null);
    return save(
        Target.job(job.id(), job.home(), job.tenant(), "/outputs/" + Target.escape(output)),
        mode,
        file);
  }

  private Future<Void> save(Target target, @Nullable String mode, Path file) {
    FileSystem disk = vertx.fileSystem();
    Path partial = file.resolveSibling(".edgewise-" + UUID.randomUUID() + ".part");
    return vertx
        .executeBlocking(() -> FileModes.createPartial(partial, mode), false)
        .compose(made -> disk.open(made.toString(), new OpenOptions().setCreate(false)))
        .compose(
            sink ->
                get(target, sink)
                    .eventually(sink::close)
                    .compose(whole -> finish(partial, mode, file))
                    .recover(
                        failure ->
                            disk.delete(partial.toString())
                                .transform(gone -> Future.failedFuture(failure))));
  }

  private Future<Void> get(Target target, AsyncFile sink) {
    return http.exchange(
        HttpMethod.GET,
        target.text(),
        HttpClientRequest::send,
        body -> body.pipe().endOnComplete(false).to(sink),
        ifBroken);
  }

  private Future<Void> finish(Path partial, @Nullable String mode, Path file) {
    CopyOptions atomic = new CopyOptions().setAtomicMove(true);
    return vertx
        .executeBlocking(() -> FileModes.apply(partial, mode), false)
        .compose(whole -> vertx.fileSystem().move(whole.toString(), file.toString(), atomic));
  }

  Future<Void> close() {
    return http.close();
  }
}
