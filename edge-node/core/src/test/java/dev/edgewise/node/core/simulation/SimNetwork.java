package dev.edgewise.node.core.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.peer.Envelope;
import dev.edgewise.node.model.peer.EnvelopeDecoder;
import dev.edgewise.node.model.peer.SessionFrame;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.ToLongBiFunction;
import java.util.function.UnaryOperator;

/** Carries frames and board entries, and loses, repeats, reorders and cuts them on request. */
public final class SimNetwork {
  private record Direction(String from, String to) {}

  private static final ObjectMapper UNTYPED = new CBORMapper();

  private final Timeline time;
  private final Random random;
  private final Map<Direction, Integer> cuts = new HashMap<>();

  public long delayMicros = 1_000;
  ToLongBiFunction<String, String> distanceMicros = (from, to) -> 0;
  Consumer<Object> tap = datagram -> {};

  /** Whether each envelope goes through the codec, as it does between live nodes. */
  public boolean encodes;

  /** Rewrites each text, tag and piece of JSON in a frame on its way, if set. */
  public UnaryOperator<String> garble;

  public long jitterMicros;
  public double lossRate;
  public double repeatRate;

  /** The share of datagrams that turn up seconds late, after the session that sent them. */
  public double stragglerRate;

  SimNetwork(Timeline time, Random random) {
    this.time = time;
    this.random = random;
  }

  /** Cuts one direction. The result heals it. */
  public Runnable cut(String from, String to) {
    Direction direction = new Direction(from, to);
    cuts.merge(direction, 1, Integer::sum);
    return () -> cuts.computeIfPresent(direction, (same, count) -> count == 1 ? null : count - 1);
  }

  /** Returns the envelope as the receiver would read it. */
  Envelope asReceived(Envelope sent) {
    if (garble != null && sent instanceof SessionFrame) {
      try {
        return EnvelopeDecoder.decode(
                UNTYPED.writeValueAsBytes(garbled(UNTYPED.readTree(Codec.encode(sent)))))
            .orElseThrow();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return encodes ? EnvelopeDecoder.decode(Codec.encode(sent)).orElseThrow() : sent;
  }

  private JsonNode garbled(JsonNode value) throws IOException {
    if (value instanceof ArrayNode items) {
      for (int index = 0; index < items.size(); index++) {
        items.set(index, garbled(items.get(index)));
      }
    } else if (value.isBinary()) {
      return BinaryNode.valueOf(
          garble.apply(new String(value.binaryValue(), UTF_8)).getBytes(UTF_8));
    }
    return value.isTextual() ? TextNode.valueOf(garble.apply(value.asText())) : value;
  }

  void carry(String from, String to, Runnable arrival) {
    if (random.nextDouble() < lossRate
        || (!cuts.isEmpty() && cuts.containsKey(new Direction(from, to)))) {
      return;
    }
    do {
      long jitter = random.nextDouble() < stragglerRate ? 12_000_000 : jitterMicros;
      time.after(
          delayMicros + distanceMicros.applyAsLong(from, to) + random.nextLong(jitter + 1),
          arrival);
    } while (random.nextDouble() < repeatRate);
  }
}
