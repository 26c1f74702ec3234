package dev.edgewise.node.calls;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.peers.Frame;
import dev.edgewise.node.protocol.PeerMessage;
import dev.edgewise.node.protocol.RunId;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decodes envelopes. Of one that cannot be decoded whole it saves what it can, so that a bad
 * message holds up no other, and a bad question or answer is refused instead of waited for.
 */
public final class EnvelopeDecoder {
  private static final ObjectMapper WITHOUT_LIMITS =
      new JsonMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNumberLength(Integer.MAX_VALUE)
                          .maxNameLength(Integer.MAX_VALUE)
                          .build())
                  .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                  .build())
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private record Outline(String from, String to, BodyOutline body) {}

  private record BodyOutline(String is, long number, @Nullable FrameOutline frame) {}

  private record FrameOutline(
      String from,
      String store,
      long fromEpoch,
      long toEpoch,
      long firstSequence,
      long acknowledged,
      long sentAt,
      long echo,
      long echoHeldMicros,
      List<TokenBuffer> messages) {}

  private record MessageOutline(
      @Nullable String is, @Nullable RunId run, @Nullable MessageOutline order) {}

  private EnvelopeDecoder() {}

  /** Returns nothing only if the bytes are no envelope at all. */
  public static Optional<Envelope> decode(byte[] json) {
    try {
      return Optional.ofNullable(Wire.mapper().readValue(json, Envelope.class));
    } catch (IOException notWhole) {
      try {
        Outline outline = WITHOUT_LIMITS.readValue(json, Outline.class);
        return Optional.of(new Envelope(outline.from(), outline.to(), salvage(outline.body())));
      } catch (IOException | RuntimeException noEnvelope) {
        return Optional.empty();
      }
    }
  }

  private static Envelope.Body salvage(BodyOutline body) {
    FrameOutline frame = body.frame();
    return frame == null
        ? new Envelope.Unreadable(body.is(), body.number())
        : new Envelope.Framed(
            new Frame(
                frame.from(),
                frame.store(),
                frame.fromEpoch(),
                frame.toEpoch(),
                frame.firstSequence(),
                frame.acknowledged(),
                frame.sentAt(),
                frame.echo(),
                frame.echoHeldMicros(),
                frame.messages().stream().map(EnvelopeDecoder::salvage).toList()));
  }

  private static PeerMessage salvage(TokenBuffer message) {
    return read(message, PeerMessage.class)
        .orElseGet(
            () -> {
              MessageOutline outline =
                  read(message, MessageOutline.class).orElse(new MessageOutline(null, null, null));
              RunId run = requireNonNullElse(outline.order(), outline).run();
              return new PeerMessage.Unreadable(
                  String.valueOf(outline.is()), requireNonNullElse(run, RunId.UNKNOWN));
            });
  }

  private static <T> Optional<T> read(TokenBuffer tokens, Class<T> type) {
    try {
      return Optional.ofNullable(Wire.mapper().readValue(tokens.asParser(), type));
    } catch (IOException | RuntimeException e) {
      return Optional.empty();
    }
  }
}
