package dev.edgewise.api.internal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.client.NodeUrl;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Reads the bodies of a node's HTTP answers, allowing that some other server may have answered. */
public final class Answers {
  private static final int BAD_GATEWAY = 502;

  private Answers() {}

  public static <T> T read(NodeUrl url, byte[] body, Class<T> type) {
    try {
      return Wire.read(body, type);
    } catch (UncheckedIOException e) {
      throw notANode(url, "its answer is not the JSON expected");
    }
  }

  /** Turns an {@code application/problem+json} body into an exception. */
  public static EdgewiseException refusal(NodeUrl url, int status, byte[] body) {
    try {
      JsonNode detail = Wire.mapper().readTree(body).path("detail");
      if (detail.isTextual()) {
        return new EdgewiseException(status, detail.textValue());
      }
    } catch (IOException notJson) {
      // Reported below, like JSON without a detail.
    }
    return notANode(url, "it answered with HTTP status " + status);
  }

  public static EdgewiseException notANode(NodeUrl url, String evidence) {
    return new EdgewiseException(
        BAD_GATEWAY, url + " does not seem to be an Edgewise node: " + evidence);
  }
}
