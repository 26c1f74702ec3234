package dev.edgewise.api.internal.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import java.util.Base64;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks the fields that make a job a call of a function. */
public final class CallFields {
  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,63}");

  /** It becomes a header, so it may hold no line break. */
  private static final Pattern MEDIA_TYPE = Pattern.compile("[!-~][ -~]{0,254}");

  private CallFields() {}

  public static String checkName(String function) {
    if (!NAME.matcher(function).matches()) {
      throw new IllegalArgumentException(
          "a function's name must be 1 to 64 letters, digits or . _ -, and start with a letter or digit");
    }
    return function;
  }

  public static String handlerOf(String function) {
    return "function:" + function;
  }

  public static boolean isMediaType(String text) {
    return MEDIA_TYPE.matcher(text).matches();
  }

  /** Returns the payload of a call with a content type as bytes, so that equal calls are equal. */
  public static @Nullable JsonNode bytesOf(@Nullable JsonNode payload, String contentType) {
    if (!isMediaType(contentType)) {
      throw new IllegalArgumentException(
          "contentType must be 1 to 255 printable ASCII characters, like image/jpeg");
    }
    if (payload == null || payload.isBinary()) {
      return payload;
    }
    String complaint = "with a contentType, payload must be a string in base64";
    if (!payload.isTextual()) {
      throw new IllegalArgumentException(complaint);
    }
    try {
      return BinaryNode.valueOf(Base64.getDecoder().decode(payload.textValue()));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(complaint, e);
    }
  }
}
