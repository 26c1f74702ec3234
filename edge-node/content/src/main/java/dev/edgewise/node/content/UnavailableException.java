package dev.edgewise.node.content;

import dev.edgewise.api.internal.format.WebAddress;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One URL of a redirect chain failed in a way that may pass. */
final class UnavailableException extends IOException {
  final WebAddress url;

  /** How long its server asked to be left alone, if it said. */
  final @Nullable Duration retryAfter;

  /** Its server is up, and has said when it will answer this client. */
  final boolean throttled;

  UnavailableException(WebAddress url, String message) {
    this(url, message, null, false);
  }

  UnavailableException(WebAddress url, int status, @Nullable Duration retryAfter) {
    this(
        url,
        "it answered with HTTP status " + status,
        retryAfter,
        status == 429 && retryAfter != null);
  }

  private UnavailableException(
      WebAddress url, String message, @Nullable Duration retryAfter, boolean throttled) {
    super(message);
    this.url = url;
    this.throttled = throttled;
    this.retryAfter = retryAfter;
  }
}
