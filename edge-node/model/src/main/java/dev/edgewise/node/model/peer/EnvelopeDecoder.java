package dev.edgewise.node.model.peer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.run.RunId;
import java.io.IOException;
import java.util.Optional;

/**
 * Decodes envelopes. A message that cannot be decoded is replaced, so that it holds up no other.
 */
public final class EnvelopeDecoder {
  private static final ObjectMapper UNTYPED = new CBORMapper();

  private EnvelopeDecoder() {}

  /** Returns nothing if the bytes are no envelope that this release knows. */
  public static Optional<Envelope> decode(byte[] bytes) {
    return Codec.tryDecode(bytes, Envelope.class).or(() -> salvageFrame(bytes));
  }

  // A frame is [tag, [messages, ...]], and each message is [tag, [run, ...]].
  private static Optional<Envelope> salvageFrame(byte[] bytes) {
    try {
      JsonNode frame = UNTYPED.readTree(bytes);
      if (frame.at("/1/0") instanceof ArrayNode messages) {
        for (int index = 0; index < messages.size(); index++) {
          JsonNode message = messages.get(index);
          if (bind(message, PeerMessage.class).isEmpty()) {
            messages.set(index, UNTYPED.readTree(Codec.encode(standIn(message))));
          }
        }
      }
      return bind(frame, Envelope.class);
    } catch (IOException notCbor) {
      return Optional.empty();
    }
  }

  private static PeerMessage standIn(JsonNode message) throws IOException {
    // An offer has its run one level deeper, in its assignment.
    JsonNode run = message.at(message.at("/1/0/0").isArray() ? "/1/0/0" : "/1/0");
    return new PeerMessage.Unreadable(
        bind(run, RunId.class).orElse(RunId.UNKNOWN), message.path(0).asText());
  }

  private static <T> Optional<T> bind(JsonNode tree, Class<T> type) throws IOException {
    return Codec.tryDecode(UNTYPED.writeValueAsBytes(tree), type);
  }
}
