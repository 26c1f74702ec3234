package dev.edgewise.api.internal;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.client.Failures;
import dev.edgewise.api.internal.client.NodeUrl;

/** Reads the bodies of a node's HTTP answers, allowing that some other server may have answered. */
public final class Answers {
  private static final Failures<EdgewiseException> FAILURES = EdgewiseException::new;

  private Answers() {}

  public static <T> T read(NodeUrl url, byte[] body, Class<T> type) {
    return FAILURES.read(url, body, type);
  }

  /** Turns an {@code application/problem+json} body into an exception. */
  public static EdgewiseException refusal(NodeUrl url, int status, byte[] body) {
    return FAILURES.refusal(url, status, body);
  }

  public static EdgewiseException notANode(NodeUrl url, String evidence) {
    return FAILURES.notANode(url, evidence);
  }
}
