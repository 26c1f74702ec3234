package dev.edgewise.api;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.internal.Wire;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.parsetools.RecordParser;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The framing of Vert.x's TCP bridge: a four-byte big-endian length, then that much JSON. */
final class BridgeFrames {
  // A job with its payload and its result, with room for JSON's escapes.
  private static final int MAX_REPLY_BYTES = 16 * Wire.MAX_REQUEST_BYTES;

  private BridgeFrames() {}

  private record Request(
      String type, String address, String replyAddress, Map<String, String> headers, Object body) {}

  /** A job, or else a refusal. The address is the request's reply address. */
  record Reply(
      @Nullable String address, @Nullable Job body, int failureCode, @Nullable String message) {
    EdgewiseException refusal() {
      // The bus's own failures, such as a timeout, have the code -1.
      return new EdgewiseException(
          failureCode > 0 ? failureCode : 503, requireNonNullElse(message, "no reason given"));
    }
  }

  static Buffer request(
      String address, String replyAddress, Map<String, String> headers, Object body) {
    byte[] json = Wire.bytes(new Request("send", address, replyAddress, headers, body));
    return Buffer.buffer(Integer.BYTES + json.length).appendInt(json.length).appendBytes(json);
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
            if (nextSize <= 0 || nextSize > MAX_REPLY_BYTES) {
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
