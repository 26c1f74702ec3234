package dev.edgewise.api;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.BridgeRequest;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.parsetools.RecordParser;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The framing of Vert.x's TCP bridge: a four-byte big-endian length, then that much JSON. */
final class BridgeFrames {

  private BridgeFrames() {}

  /** A job, or else a refusal. The address is the request's reply address. */
  record Reply(
      @Nullable String address, @Nullable Job body, int failureCode, @Nullable String message) {
    EdgewiseException refusal() {
      return new EdgewiseException(failureCode, requireNonNullElse(message, "no reason given"));
    }
  }

  static Buffer request(
      String address, String replyAddress, Map<String, String> headers, Object body) {
    return Buffer.buffer(BridgeRequest.frame(address, replyAddress, headers, body));
  }

  /** Returns a handler for a socket's bytes. After a complaint the socket is of no further use. */
  static Handler<Buffer> parser(Consumer<Reply> replies, Consumer<String> complaints) {
    RecordParser parser = RecordParser.newFixed(Integer.BYTES);
    return parser.handler(
        new Handler<>() {
          private boolean atLength = true;

          @Override
          public void handle(Buffer piece) {
            int nextSize = atLength ? piece.getInt(0) : Integer.BYTES;
            if (nextSize <= 0 || nextSize > Wire.MAX_REPLY_BYTES) {
              parser.pause();
              complaints.accept("it sent something other than a bridge frame");
              return;
            }
            parser.fixedSizeMode(nextSize);
            atLength = !atLength;
            if (atLength) {
              try {
                replies.accept(Wire.read(piece.getBytes(), Reply.class));
              } catch (UncheckedIOException e) {
                complaints.accept("its reply is unreadable: " + e.getMessage());
              }
            }
          }
        });
  }
}
