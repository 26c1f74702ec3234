package dev.edgewise.api.internal.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.internal.format.Json;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Makes the exception for a failed request. Callers pass {@code EdgewiseException::new}, which this
 * package cannot name, as the public package depends on it.
 */
public interface Failures<E extends RuntimeException> {
  E of(int status, String detail);

  /** Reads an answer's body, allowing that some other server may have answered. */
  default <T> T read(NodeUrl url, byte[] body, Class<T> type) {
    try {
      return Json.read(body, type);
    } catch (UncheckedIOException e) {
      throw notANode(url, "its answer is not the JSON expected");
    }
  }

  /** Turns an {@code application/problem+json} body into an exception. */
  default E refusal(NodeUrl url, int status, byte[] body) {
    try {
      JsonNode detail = Json.mapper().readTree(body).path("detail");
      if (detail.isTextual()) {
        return of(status, detail.textValue());
      }
    } catch (IOException notJson) {
      // Reported below, like JSON without a detail.
    }
    return notANode(url, "it answered with HTTP status " + status);
  }

  default E notANode(NodeUrl url, String evidence) {
    return of(502, url + " does not seem to be an Edgewise node: " + evidence);
  }
}
