package dev.edgewise.node.model.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.edgewise.api.internal.TypedInput;
import dev.edgewise.api.internal.Wire;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What an instance of a function answered, byte for byte.
 *
 * @param version the number of the function's version
 * @param body null if it is so large that it became the job's output {@link #OUTPUT}
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed, and compared by content.
public record Answer(int version, @Nullable String contentType, byte @Nullable [] body) {
  public static final String OUTPUT = "result";

  /**
   * Returns the most bytes of a call's payload or answer that its record holds. More are a file.
   */
  public static int inlineLimit(boolean raw, boolean journalled) {
    // A stream of frames would otherwise push all other jobs out of the journal.
    return raw && journalled ? 64 << 10 : 512 << 10;
  }

  /**
   * Returns it as a job's result: as JSON unless it is labelled otherwise, else as text, else as
   * bytes.
   */
  public @Nullable JsonNode toResult() {
    if (body == null || body.length == 0) {
      return null;
    }
    if (contentType == null || contentType.toLowerCase(Locale.ROOT).contains("json")) {
      try {
        return Wire.readBack(TypedInput.JSON.parse(body), JsonNode.class);
      } catch (IllegalArgumentException notJson) {
        // It is shown as any other answer is.
      }
    }
    try {
      return TextNode.valueOf(UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString());
    } catch (CharacterCodingException notText) {
      return BinaryNode.valueOf(body);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Answer that
        && version == that.version
        && Objects.equals(contentType, that.contentType)
        && Arrays.equals(body, that.body);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(body);
  }
}
