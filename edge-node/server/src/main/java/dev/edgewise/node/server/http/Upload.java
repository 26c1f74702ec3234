package dev.edgewise.node.server.http;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.cache.store.ObjectId;
import dev.edgewise.node.content.Content;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.streams.Pipe;
import io.vertx.ext.web.RoutingContext;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** Streams a request's body into the node's objects. */
final class Upload {
  private static final long SILENCE_MILLIS = 120_000;

  private Upload() {}

  /** Returns the length that a request declares, or throws a refusal. */
  static long sizeOf(RoutingContext request) {
    String declared = request.request().getHeader(HttpHeaders.CONTENT_LENGTH);
    if (declared == null) {
      throw new EdgewiseException(411, "an upload needs a Content-Length");
    }
    return Long.parseLong(declared);
  }

  static Future<ObjectId> store(ApiRequest request, Content content) {
    long size = sizeOf(request.context());
    Pipe<Buffer> paused = request.context().request().pipe();
    return content
        .upload(request.caller().tenant(), size, file -> receive(request.context(), paused, file))
        // The rest is read and dropped, as most clients look for an answer only after sending.
        .onFailure(failure -> paused.close());
  }

  /** Tells a client that waits for leave to send its body. */
  static void invite(RoutingContext request) {
    if ("100-continue".equalsIgnoreCase(request.request().getHeader(HttpHeaders.EXPECT))) {
      request.response().writeContinue();
    }
  }

  private static Future<?> receive(RoutingContext request, Pipe<Buffer> body, Path file) {
    Vertx vertx = request.vertx();
    invite(request);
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
}
