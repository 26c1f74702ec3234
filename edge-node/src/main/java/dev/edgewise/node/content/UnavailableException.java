package dev.edgewise.node.content;

import dev.edgewise.api.internal.WebAddress;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One URL of a redirect chain failed in a way that may pass. */
final class UnavailableException extends IOException {
  final WebAddress url;

  /** How long its server asked to be left alone, if it said. */
  final @Nullable Duration retryAfter;

  UnavailableException(WebAddress url, String message, @Nullable Duration retryAfter) {
    super(message);
    this.url = url;
    this.retryAfter = retryAfter;
  }
}
