package dev.edgewise.node.drivers;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.port.Driver.Ending;
import dev.edgewise.node.core.port.Driver.Failed;
import dev.edgewise.node.core.port.Driver.Returned;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Turns what a handler returned into JSON, giving up as soon as it passes a limit. */
final class HandlerResult {
  private static final JsonFactory SHALLOW =
      JsonFactory.builder()
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(Wire.MAX_DEPTH).build())
          .build();

  private HandlerResult() {}

  static Ending of(@Nullable Object value) {
    if (value == null || value instanceof NullNode) {
      return new Returned(null);
    }
    LimitedBuffer json = new LimitedBuffer();
    try {
      try (JsonGenerator generator = SHALLOW.createGenerator(json)) {
        generator.setCodec(Wire.mapper()).writePOJO(value);
      }
      json.complete = true;
      JsonNode tree =
          Wire.readBack(Wire.mapper().readTree(json.bytes.toByteArray()), JsonNode.class);
      return new Returned(tree.isNull() ? null : tree);
    } catch (IOException | IllegalArgumentException e) {
      if (json.overflowed) {
        return new Failed(
            "the result is larger than " + new ByteSize(Wire.MAX_REQUEST_BYTES) + " as JSON");
      }
      if (!json.complete
          && (e instanceof StreamConstraintsException
              || e.getCause() instanceof StreamConstraintsException)) {
        return new Failed("the result is nested more than " + Wire.MAX_DEPTH + " deep");
      }
      return LocalTask.failed("the result cannot be written as JSON: " + e.getMessage());
    }
  }

  private static final class LimitedBuffer extends OutputStream {
    final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    boolean overflowed;
    boolean complete;

    @Override
    public void write(int oneByte) throws IOException {
      write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] source, int offset, int length) throws IOException {
      if (length > Wire.MAX_REQUEST_BYTES - bytes.size()) {
        overflowed = true;
        throw new IOException("the result is too large");
      }
      bytes.write(source, offset, length);
    }
  }
}
