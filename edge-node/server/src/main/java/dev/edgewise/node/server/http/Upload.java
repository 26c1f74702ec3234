package dev.edgewise.node.server.http;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.cache.store.ObjectId;
import dev.edgewise.node.content.Content;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.List;

/** Streams a request's body into the node's objects. On the node's loop. */
final class Upload {
  private static final long SILENCE_MILLIS = 120_000;

  private final RoutingContext request;
  private final Batches body;
  private long silenceTimer = -1;
  private long bytesSeen = -1;

  private Upload(RoutingContext request) {
    this.request = request;
    this.body = new Batches(request.request());
  }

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
    Upload upload = new Upload(request.context());
    return content
        .upload(request.caller().tenant(), size, upload::next)
        .andThen(done -> upload.finish());
  }

  /** Sends 100 Continue, if the client waits for that before it sends its body. */
  static void sendContinue(RoutingContext request) {
    if ("100-continue".equalsIgnoreCase(request.request().getHeader(HttpHeaders.EXPECT))) {
      request.response().writeContinue();
    }
  }

  private Future<List<Buffer>> next() {
    if (silenceTimer < 0) {
      sendContinue(request);
      silenceTimer = request.vertx().setPeriodic(SILENCE_MILLIS / 2, due -> closeIfSilent());
    }
    return body.next();
  }

  private void closeIfSilent() {
    HttpServerRequest http = request.request();
    // Once the body has ended, silence only means that the node is still syncing the file.
    if (bytesSeen == http.bytesRead() && !http.isEnded()) {
      http.connection().close();
    }
    bytesSeen = http.bytesRead();
  }

  private void finish() {
    request.vertx().cancelTimer(silenceTimer);
    // Most clients look for a refusal only after they have sent it all.
    body.dropRest();
  }
}
