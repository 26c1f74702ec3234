package dev.edgewise.node.server.http;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobEvent;
import dev.edgewise.api.internal.EventPage;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.event.EventFeed;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.server.access.Tokens;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;

/** Writes a feed to one client. It takes a page only when the socket has taken the one before. */
final class ServerSentEvents {
  private static final Duration HEARTBEAT = Duration.ofSeconds(10);
  private static final long TOKEN_CHECK_MICROS = 1_000_000;

  private final ApiRequest request;
  private final HttpServerResponse response;
  private final EventFeed feed;
  private final Tokens tokens;
  private final Loop loop;
  private boolean over;

  ServerSentEvents(ApiRequest request, EventFeed feed, Tokens tokens, Loop loop) {
    this.request = request;
    this.response = request.context().response();
    this.feed = feed;
    this.tokens = tokens;
    this.loop = loop;
  }

  void start() {
    if (response.closed()) {
      stop();
      return;
    }
    response.closeHandler(closed -> stop());
    pull(Duration.ZERO);
    watchToken();
  }

  private void pull(Duration hold) {
    if (!over) {
      feed.next(hold, Reply.of(this::write, this::fail));
    }
  }

  private void write(EventPage page) {
    if (endIfRevoked()) {
      return;
    }
    if (!response.headWritten()) {
      response
          .setChunked(true)
          .putHeader(HttpHeaders.CONTENT_TYPE, "text/event-stream")
          .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
          // Or nginx would hold events back.
          .putHeader("X-Accel-Buffering", "no");
    }
    Buffer text = Buffer.buffer();
    for (JobEvent event : page.events()) {
      text.appendString("id: " + event.cursor() + "\nevent: " + event.type().label() + "\ndata: ")
          .appendBytes(Wire.bytes(event))
          .appendString("\n\n");
    }
    if (page.events().isEmpty()) {
      // A heartbeat, which also moves the client's cursor past what its filter has left out.
      text.appendString("id: " + page.cursor() + "\n\n");
    }
    response.write(text).onComplete(sent -> pull(HEARTBEAT), broken -> stop());
  }

  /**
   * Checks on a timer, or a stalled reader with a revoked token would count against the limit for
   * good.
   */
  private void watchToken() {
    if (!over && !endIfRevoked()) {
      loop.after(TOKEN_CHECK_MICROS, this::watchToken);
    }
  }

  private boolean endIfRevoked() {
    boolean revoked = tokens.isRevoked(request.caller());
    if (revoked) {
      fail(new EdgewiseException(401, "the token has been revoked"));
    }
    return revoked;
  }

  /** A client of Server-Sent Events connects again after the end, and is then told the cause. */
  private void fail(EdgewiseException refusal) {
    stop();
    if (response.headWritten()) {
      response.end();
    } else {
      request.fail(refusal);
    }
  }

  private void stop() {
    over = true;
    feed.close();
  }
}
